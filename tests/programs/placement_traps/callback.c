/* qsort calls back into code that reads the array and runs a region.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Refused: 'qsort' */
#include "trap.h"

static long *a;
static int length;

static int compare(const void *left, const void *right) {
  advance(length, a);
  return (int)(a[*(const int *)left] - a[*(const int *)right]);
}

int main(int argc, char **argv) {
  ARGUMENTS;
  a = numbers(length = n);
  int order[3] = {2, 0, 1};
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (hazard) qsort(order, 3, sizeof *order, compare);
  }
  printf("%d %d\n", order[0], order[1]);
  show(n, a);
  return 0;
}
