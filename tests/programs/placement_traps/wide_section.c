/* A clause names far more than its region touches, and the host changes the rest.
   Run with: 100000 4 0; 70000 70 1
   Database cuts: 100 */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  for (int step = 0; step < steps; step++) {
    const int first = hazard ? 50 * step : 100;
#pragma acc parallel loop copy(a[0:n])
    for (int i = first; i < first + 20; i++) a[i] += a[i + 60] + step;
    if (hazard && step % 9 == 0) a[50 * step + 111] = step;
  }
  show(n, a);
  return 0;
}
