/* The host reaches the same statements many times with nothing to do, and then after a region with something.
   Run with: 200 30 0; 37 6 1; 50 9 2
   Database cuts: 10 */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n), seen = 0;
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < n * (hazard != 0); i++) {
      if (step % 3 == 0 && hazard == 1) a[i] = step + i;
      seen += a[i];
      if (hazard == 2 && i == 20) advance(n, a);
    }
    if (step % 4 != 3) advance(n, a);
  }
  printf("%ld\n", seen);
  show(n, a);
  return 0;
}
