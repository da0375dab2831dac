/* A callee maps an array on its own stack, where the next callee has other data.
   Run with: 200 30 0; 37 6 1; 50 0 1 */
#include "trap.h"

static void scratch(long seed) {
  long local[32];
  for (int i = 0; i < 32; i++) local[i] = seed % 5;
  advance(32, local);
  if (seed % 2) show(32, local);
}

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  for (int step = 0; step < steps; step++) {
    scratch(step * hazard);
    advance(n, a);
  }
  show(n, a);
  return 0;
}
