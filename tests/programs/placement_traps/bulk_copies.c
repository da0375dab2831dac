/* memcpy and memset feed device data, at times from bytes that the host has just written, or only in part.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10 */
#include <string.h>

#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n), *old = numbers(n), *change = numbers(n);
  for (int step = 0; step < steps; step++) {
    if (hazard) a[step] = 5;
    memcpy(old, a, (n - hazard) * sizeof *a);
    memset(change + hazard, 0, (n - 2 * hazard) * sizeof *a);
    if (hazard) printf("%ld %ld\n", old[2], change[0]);
    advance(n, a);
#pragma acc parallel loop copyin(a[0:n], old[0:n]) copy(change[0:n])
    for (int i = 0; i < n; i++) change[i] += a[i] - old[i];
  }
  show(n, a), show(n, old), show(n, change);
  return 0;
}
