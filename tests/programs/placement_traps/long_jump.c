/* longjmp leaves the loop from a callee.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Refused: longjmp */
#include "trap.h"
#include <setjmp.h>

static jmp_buf way_out;

static void iterate(int n, long *a, int steps, int stop) {
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (stop && step == 2) longjmp(way_out, 1);
  }
}

static void attempt(int n, long *a, int steps, int stop) {
  if (setjmp(way_out) == 0) iterate(n, a, steps, stop);
}

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  attempt(n, a, steps, hazard);
  show(n, a);
  return 0;
}
