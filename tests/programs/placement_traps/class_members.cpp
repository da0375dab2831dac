/* A class owns its arrays, and swaps them.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10 */
#include "trap.h"
#include <utility>

class Field {
 public:
  explicit Field(int n) : n_(n), now_(new long[n]()), before_(new long[n]()) {}
  Field(const Field &) = delete;
  ~Field() {
    delete[] now_;
    delete[] before_;
  }
  void step() {
    advance(n_, now_);
    std::swap(now_, before_);
  }
  long &operator[](int index) { return now_[index]; }

 private:
  int n_;
  long *now_, *before_;
};

int main(int argc, char **argv) {
  ARGUMENTS;
  Field field(n);
  for (int step = 0; step < steps; step++) {
    field.step();
    if (hazard) field[step] += field[step + 1];
  }
  printf("%ld %ld\n", field[3], field[n - 1]);
  return 0;
}
