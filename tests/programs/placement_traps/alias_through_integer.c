/* The alias is kept as an integer in a record.
   Run with: 200 30 0; 37 6 1; 50 0 1 */
#include "trap.h"

struct note {
  int tag;
  size_t address;
};

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n), *b = numbers(n);
  struct note note = {1, (size_t)(hazard ? a : b) + sizeof *a}, copy = note;
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    *(long *)copy.address += step;
  }
  show(n, a);
  return 0;
}
