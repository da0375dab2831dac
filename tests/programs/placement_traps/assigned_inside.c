/* The pointer and the length that the clause names get their values inside the loop.
   Run with: 200 30 0; 37 6 1
   Database cuts: 10 */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n), *b = numbers(n), *current;
  int length;
  for (int step = 0; step < steps; step++) {
    current = a;
    length = n;
#pragma acc parallel loop copy(current[0:n], b[0:length])
    for (int i = 0; i < n; i++) current[i] += b[i]++ + hazard;
  }
  show(n, a), show(n, b);
  return 0;
}
