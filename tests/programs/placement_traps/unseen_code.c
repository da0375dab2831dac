/* Code that acctune did not compile keeps the pointer, and writes through it later.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Refused: 'disturb' */
#include "trap.h"

void remember(long *data);
void disturb(void);

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  remember(a);
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (hazard) disturb();
  }
  show(n, a);
  return 0;
}
