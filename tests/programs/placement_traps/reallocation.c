/* The array moves and grows between regions.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Refused: freed */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  int length = n;
  long *a = numbers(n);
  for (int step = 0; step < steps; step++) {
    advance(length, a);
    if (hazard) {
      a = realloc(a, 3 * length * sizeof *a);
      for (int i = length; i < 3 * length; i++) a[i] = a[i - length];
      length *= 2;
    }
  }
  show(length, a);
  return 0;
}
