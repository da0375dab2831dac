/* The acoustic wave equation in double precision, with a 25-point stencil. Arguments: n steps */
#include "workload.h"

#define RING(d) (now[p - d] + now[p + d] + now[p - d * n] + now[p + d * n] + now[p - d * n * n] + now[p + d * n * n])

static void advance(int n, const double *restrict speed, const double *restrict now, double *restrict other) {
#pragma acc parallel loop collapse(3) present(speed[0:n * n * n], now[0:n * n * n], other[0:n * n * n])
  for (int k = 4; k < n - 4; k++) {
    for (int j = 4; j < n - 4; j++) {
      for (int i = 4; i < n - 4; i++) {
        const int p = (k * n + j) * n + i;
        const double laplacian = -8.5417 * now[p] + 1.6 * RING(1) - 0.2 * RING(2) + 0.0254 * RING(3) - 0.0018 * RING(4);
        other[p] = 2.0 * now[p] - other[p] + speed[p] * laplacian;
      }
    }
  }
}

int main(int argc, char **argv) {
  const int n = int_argument(argc, argv, 1, 296), steps = int_argument(argc, argv, 2, 50);
  const int cells = n * n * n;
  double *speed = malloc(cells * sizeof *speed), *a = malloc(cells * sizeof *a), *b = malloc(cells * sizeof *b);
  for (int p = 0; p < cells; p++) {
    speed[p] = 0.05 + 0.05 * next_random();
    a[p] = b[p] = next_random();
  }

#pragma acc data copyin(speed[0:cells]) copy(a[0:cells], b[0:cells])
  {
    const double start = now_ms();
    for (int step = 0; step < steps; step++) advance(n, speed, step % 2 ? b : a, step % 2 ? a : b);
    report_ms(start);
  }
  double energy = 0.0;
  for (int p = 0; p < cells; p++) energy += a[p] * a[p];
  printf("energy %.6e\n", energy);
  return 0;
}
