/* y = L x and z = L^T y, for a lower triangle stored in a square. Arguments: n repeats */
#include "workload.h"

int main(int argc, char **argv) {
  const int n = int_argument(argc, argv, 1, 10000), repeats = int_argument(argc, argv, 2, 100);
  double *restrict l = calloc((size_t)n * n, sizeof *l);
  double *restrict x = malloc(n * sizeof *x), *restrict y = malloc(n * sizeof *y), *restrict z = malloc(n * sizeof *z);
  for (int i = 0; i < n; i++) {
    x[i] = next_random();
    for (int j = 0; j <= i; j++) l[i * n + j] = next_random();
  }

#pragma acc data copyin(l[0:n * n], x[0:n]) create(y[0:n]) copyout(z[0:n])
  {
    const double start = now_ms();
    for (int repeat = 0; repeat < repeats; repeat++) {
#pragma acc parallel loop
      for (int i = 0; i < n; i++) {
        double sum = 0.0;
#pragma acc loop reduction(+:sum)
        for (int j = 0; j <= i; j++) sum += l[i * n + j] * x[j];
        y[i] = sum;
      }
#pragma acc parallel loop
      for (int j = 0; j < n; j++) {
        double sum = 0.0;
#pragma acc loop reduction(+:sum)
        for (int i = j; i < n; i++) sum += l[i * n + j] * y[i];
        z[j] = sum;
      }
    }
    report_ms(start);
  }
  double total = 0.0;
  for (int j = 0; j < n; j++) total += z[j] * (1.0 + j % 7);
  printf("weighted sum %.9e\n", total);
  return 0;
}
