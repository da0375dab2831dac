/* The host reads in a loop's test, writes in a switch, and runs a region itself, but not while tuning.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10 */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  for (int step = 0; step < steps && (!hazard || a[7] % 5 != 4 || step < 4); step++) {
#pragma acc parallel loop copy(a[0:n]) if(!hazard || step % 2)
    for (int i = 0; i < n; i++) a[i] += i + step;
    switch (hazard * step) {
      case 1: a[a[1] % n] = 3; /* fall through */
      case 2: a[0] = a[9]; break;
      default: continue;
    }
    advance(n, a);
  }
  show(n, a);
  return 0;
}
