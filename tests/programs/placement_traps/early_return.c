/* The function returns from inside the loop.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Patch has: enter data copyin(a[0:n]); exit data copyout(a[0:n]) */
#include "trap.h"

static int iterate(int n, long *a, int steps, int stop) {
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (stop && step == 2) return step;
  }
  return -1;
}

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  printf("%d\n", iterate(n, a, steps, hazard) + (a[0] < 0));
  show(n, a);
  return 0;
}
