/* A region writes a part of what it copies, another a part of the array, and so does the host.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 5
   Patch has: data copy(a[0:n]) */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  for (int step = 0; step < steps; step++) {
#pragma acc parallel loop copyout(a[2:5])
    for (int i = 2; i < 7; i++) a[i] = step;
#pragma acc parallel loop copy(a[0:n])
    for (int i = 0; i < n; i += 2) a[i] += a[i];
    if (hazard)
      for (int i = 1; i < n / 2; i++) a[i] = a[i - 1] % 11;
  }
  show(n, a);
  return 0;
}
