/* Inside a data region the host reads its own, older copy.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Refused: its own copy */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  for (int step = 0; step < steps; step++) {
#pragma acc data copy(a[0:n])
    {
      advance(n, a);
      if (hazard) printf("%ld\n", a[4]);
    }
  }
  show(n, a);
  return 0;
}
