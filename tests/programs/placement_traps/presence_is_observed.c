/* The program asks what is present between regions.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10 */
#include "trap.h"
#include <openacc.h>

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (hazard) {
      a[1] += acc_is_present(a, n * sizeof *a);
      advance(n, a);
      a[2] = 9;
#pragma acc update self(a[0:n]) if_present
    }
  }
  show(n, a);
  return 0;
}
