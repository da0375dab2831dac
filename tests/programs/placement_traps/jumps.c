/* A goto leaves the loop, and another enters it.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Refused: jump */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  int step = 0, again = hazard;
  for (; step < steps; step++) {
    advance(n, a);
    if (again && step == 2) goto out;
  resume:
    advance(n, a);
  }
out:
  show(n, a);
  a[1]++;
  if (again-- > 0) goto resume;
  return 0;
}
