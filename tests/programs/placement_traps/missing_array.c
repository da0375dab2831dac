/* The array is smaller than its section unless the region is reached.
   Run with: 200 30 1; 9000000 6 0
   Database cuts: 10
   Refused: known to exist */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(hazard ? n : 8);
  for (int step = 0; step < steps; step++)
    if (hazard) advance(n, a);
  show(8, a);
  return 0;
}
