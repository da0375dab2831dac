/* A region writes to what it only copies in.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Refused: discards */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (hazard) {
#pragma acc parallel loop copyin(a[0:n])
      for (int i = 0; i < n; i++) a[i] = -1;
    }
  }
  show(n, a);
  return 0;
}
