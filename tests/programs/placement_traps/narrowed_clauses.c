/* Of these `copy` clauses, only some can do less: the others fill a part, fill only at times, may be another's alias,
   or undo what the host wrote.
   Run with: 200 0 0; 37 0 1
   Patch has: data copy(part[0:n], sometimes[0:n], undone[0:n]) copyin(in[0:n]) copyout(out[0:n]) create(scratch[0:n]); parallel loop copy(target[0:n], source[0:n]); kernels copyin(table) copyout(square) */
#include "trap.h"

static long table[4] = {1, 2, 3, 4}, square[4][4];

int main(int argc, char **argv) {
  ARGUMENTS;
  long *in = numbers(n), *out = numbers(n), *scratch = numbers(n);
  long *part = numbers(n), *sometimes = numbers(n), *undone = numbers(n);
#pragma acc data copy(in[0:n], out[0:n], scratch[0:n], part[0:n], sometimes[0:n], undone[0:n])
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++) scratch[i] = in[i] + undone[i] + steps;
#pragma acc parallel loop
    for (int i = 0; i < n; i++) {
      out[i] = scratch[n - 1 - i];
      if (!hazard) sometimes[i] = i;
    }
#pragma acc parallel loop
    for (int i = 1; i < n; i++) part[i - 1] = i;
    if (hazard) undone[1] = 99;
  }
  long *target = numbers(n), *source = hazard ? target : numbers(n);
#pragma acc parallel loop copy(target[0:n], source[0:n])
  for (int i = 0; i < n; i++) target[i] = 2 * source[i];
#pragma acc kernels
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) square[i][j] = table[i] * table[j];
  show(n, out), show(n, part), show(n, sometimes), show(n, undone), show(n, target), show(4, square[3]);
  return 0;
}
