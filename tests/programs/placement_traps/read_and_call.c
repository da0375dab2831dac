/* One statement calls a function with a region, and reads the array after it.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Refused: one statement */
#include "trap.h"

static int advanced(int n, long *a) {
  advance(n, a);
  return 1;
}

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (hazard && step > 1) printf("%ld\n", advanced(n, a) ? a[3] : 0);
  }
  show(n, a);
  return 0;
}
