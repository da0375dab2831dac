/* No clause gives the pointers a section, and the host uses an element that no region does.
   Run with: 20 30 0; 7 6 1; 5 0 1
   Database cuts: 10
   Patch cuts: 10
   Patch has: data copy(line[0:n + 2], plane[0:n * n]) */
#include "trap.h"

static long *plane, *line;

static void make(int n) {
  plane = numbers(n * n);
  line = numbers(n + 2);
}

int main(int argc, char **argv) {
  ARGUMENTS;
  make(n);
  for (int step = 0; step < steps; step++) {
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) plane[i * n + j] += line[i + 1];
#pragma acc parallel loop
    for (int i = 1; i <= n; i++) line[i] = (line[i] + plane[i - 1]) % 101;
    if (hazard) line[0] += line[1];
  }
  show(n * n, plane);
  show(n + 2, line);
  return 0;
}
