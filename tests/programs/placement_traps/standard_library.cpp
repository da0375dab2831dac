/* The loop records, formats, checks and reads through an accessor; rarely, it reads and changes all of the vector.
   Run with: 400 40 0; 37 8 1; 50 0 1
   Database cuts: 10 */
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <memory>
#include <numeric>
#include <sstream>
#include <stdexcept>
#include <vector>

#include "trap.h"

struct Table {
  int width;
  std::vector<long> cells;
  long &operator()(int row, int column) { return cells[row * width + column]; }
};

int main(int argc, char **argv) {
  ARGUMENTS;
  Table table{2, std::vector<long>(n, 1)};
  std::vector<long> history, saved(n, 2);
  const auto owned = std::make_unique<long[]>(n);
  for (int step = 0; step < steps; step++) {
    advance(n, table.cells.data());
    advance(n, owned.get());
    table(1, step) += owned[3];
    history.push_back(table(2, 0));
    if (history.back() < 0) throw std::runtime_error("negative at " + std::to_string(step));
    std::ostringstream text;
    text << std::setw(6) << table(0, 1);
    std::cout << text.str() << std::endl;
    if (!hazard) continue;
    if (step == 1) saved = table.cells;
    if (step == 2) std::cout << *std::max_element(table.cells.begin() + 1, table.cells.end()) << '\n';
    if (step == 3) std::copy(saved.begin(), saved.end(), owned.get());
    if (step == 4) table.cells.resize(50 * n);
    if (step == 5) table.cells = std::move(saved);
  }
  std::cout << std::accumulate(history.begin(), history.end(), 0L) << '\n';
  show(n, table.cells.data()), show(n, owned.get());
  return 0;
}
