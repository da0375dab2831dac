/* Host loops feed a region. One must not be fused, one depends on itself, and the host reads a total.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Patch has: parallel loop present(kind[0:n]) */
#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  long *kind = numbers(n);
  double *weight = calloc(n, sizeof *weight), total = 0;
  for (int step = 0; step < steps; step++) {
    for (int i = 0; i < n; i++) kind[i] = (i + step) % 2;
    for (int i = 0; i < n; i++) weight[i] = 0.1 * (i + 1) + 0.7 * step - 0.3;
    if (hazard)
      for (int i = 0; i < n; i++)
        for (int j = 0; j < 40; j++) weight[i] += 1.0 / (j + 3);
    if (hazard)
      for (int i = 1; i < n; i++) kind[i] += kind[i - 1];
#pragma acc parallel loop reduction(+:total) copyin(kind[0:n], weight[0:n])
    for (int i = 0; i < n; i++) total += kind[i] + (long)weight[i];
    if (hazard && step % 2) printf("%a\n", total);
  }
  for (int i = 0; i < n; i++) printf("%a\n", weight[i]);
  printf("%a\n", total);
  return 0;
}
