/* A second pointer leads to the array only for some inputs.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Patch has: data copy(a[0:n]); update self(a[0:n]); update device(a[0:n]) */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n), *b = numbers(n), *other = hazard ? a : b;
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    other[step] += other[step + 1];
  }
  show(n, a);
  return 0;
}
