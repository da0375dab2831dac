/* The program exits inside the loop, and a handler prints the array.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Refused: 'exit' */
#include "trap.h"

static long *a;

static void at_end(void) { show(8, a); }

int main(int argc, char **argv) {
  ARGUMENTS;
  a = numbers(n);
  atexit(at_end);
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (hazard && step == 2) exit(3);
  }
  return 0;
}
