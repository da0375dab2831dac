/* An exception leaves the loop, and a destructor reads the vector on its way.
   Run with: 200 30 0; 37 6 1; 37 6 2; 50 0 1
   Database cuts: 10 */
#include "trap.h"
#include <vector>

struct Witness {
  const std::vector<long> &seen;
  ~Witness() { show(8, seen.data()); }
};

static void check(bool fails) {
  if (fails) throw 1;
}

int main(int argc, char **argv) {
  ARGUMENTS;
  std::vector<long> a(n, 1);
  try {
    const Witness witness{a};
    for (int step = 0; step < steps; step++) {
      advance(n, a.data());
      a[step] += 2;
      if (hazard) check(step == 3);
      if (hazard == 2) a.at(step * n) = 1;
    }
  } catch (...) {
    a[0] = a[5];
  }
  advance(n, a.data());
  show(n, a.data());
  return 0;
}
