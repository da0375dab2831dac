/* The caller may have mapped the array, and then the host's copy stays apart.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Refused: map or update */
#include "trap.h"

static void iterate(int n, long *a, int steps) {
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    printf("%ld\n", a[5]++);
  }
}

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
#pragma acc data copy(a[0:n]) if(hazard)
  iterate(n, a, steps);
  show(n, a);
  return 0;
}
