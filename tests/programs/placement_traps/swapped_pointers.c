/* The arrays change names in each step.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Patch cuts: 10
   Patch has: data copy(now[0:n], next[0:n]); update self(now[step:1]) */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *now = numbers(n), *next = numbers(n), *held;
  for (int step = 0; step < steps; step++) {
#pragma acc parallel loop copyin(now[0:n]) copyout(next[0:n])
    for (int i = 0; i < n; i++) next[i] = (now[i] + now[n - 1 - i] + i) % 101;
    held = now;
    now = next;
    next = held;
    if (hazard) printf("%ld\n", now[step]);
  }
  show(n, now);
  return 0;
}
