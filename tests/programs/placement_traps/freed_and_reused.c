/* The next array gets the address of one that was freed.
   Run with: 200 30 0; 37 6 1; 50 0 1 */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  for (int step = 0; step < steps; step++) {
    long *a = numbers(n);
    advance(n, a);
    advance(n, a);
    if (hazard) show(n, a);
    free(a);
  }
  puts("done");
  return 0;
}
