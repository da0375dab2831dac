/* Queued launches meet a queue of the program's own.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Patch has: parallel loop present(a[0:n]) async; wait */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
#pragma acc data copy(a[0:n])
  {
    for (int step = 0; step < steps; step++) {
#pragma acc parallel loop present(a[0:n])
      for (int i = 0; i < n; i++) a[i] = (a[i] * 5 + 1) % 1009;
    }
    if (hazard) {
#pragma acc update self(a[0:n]) async(2)
#pragma acc wait(2)
      show(n, a);
    }
  }
  show(n, a);
  return 0;
}
