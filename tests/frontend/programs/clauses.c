/* Private data, reductions into memory, atomics, and loops of unusual shapes. */
#include <complex.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 40 };
struct totals {
  int count;
  double sums[2];
};
struct grid {
  int n;
  double *cells, scale;
};

static void show(const char *label, const double *values) {
  double weighted = 0;
  for (int i = 0; i < N; i++) weighted += values[i] * (i + 1);
  printf("%s %.3f\n", label, weighted);
}

static void private_data(int width) {
  double out[N], scratch[width], *heap = malloc((width + 2) * sizeof *heap), weights[3] = {1, 2, 3};
#pragma acc parallel loop private(scratch, heap[2:width]) firstprivate(weights) copyout(out)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < width; k++) scratch[k] = heap[k + 2] = i + k * weights[k % 3];
    out[i] = scratch[i % width] * heap[2] + sizeof scratch;
  }
  show("private", out);

  for (int k = 0; k < width + 2; k++) heap[k] = k;
#pragma acc serial firstprivate(heap[1:3]) copyout(out)
  {
    heap[2] += heap[3];
    for (int i = 0; i < N; i++) out[i] = heap[1 + i % 3];
  }
  show("firstprivate", out);
  free(heap);
}

static void reductions(void) {
  struct totals totals = {1, {2, 3}};
  struct grid grid = {N, calloc(N, sizeof(double)), 2};
  double complex turn = 1;
  long *bins = calloc(6, sizeof *bins), outer_only = 0;
#pragma acc parallel loop reduction(+:totals, bins[2:4], grid.scale) reduction(*:turn)
  for (int i = 0; i < N; i++) {
    totals.count++;
    totals.sums[i % 2] += i;
    bins[2 + i % 4] += i;
    grid.scale += 0.5;
    turn *= i % 3 ? I : 1;
  }
#pragma acc parallel
#pragma acc loop gang reduction(+:outer_only)
  for (int i = 0; i < N; i++)
#pragma acc loop vector
    for (int j = 0; j < i; j++) outer_only += j;
  printf("reductions %d %g %g %ld %ld %g %g %ld\n", totals.count, totals.sums[0], totals.sums[1], bins[2], bins[5],
         grid.scale, creal(turn), outer_only);

#pragma acc data copy(grid.cells[5:N - 5])
#pragma acc parallel loop
  for (int i = 5; i < grid.n; i++) grid.cells[i] = i * grid.scale;
  show("member", grid.cells);
  free(grid.cells);
  free(bins);
}

static void atomics(void) {
  int tickets = 0, seen[N] = {0}, bits = 0, doubled = 1, last = 0;
  double sum = 0;
#pragma acc parallel loop copy(tickets, seen, bits, sum, doubled, last)
  for (int i = 0; i < N; i++) {
    int mine, later;
#pragma acc atomic capture
    mine = tickets++;
#pragma acc atomic capture
    {
      seen[mine] = 3 - seen[mine];
      later = seen[mine];
    }
#pragma acc atomic
    bits |= 1 << i % 9;
#pragma acc atomic update
    sum = later * 0.5 + sum;
    if (i < 10) {
#pragma acc atomic
      doubled <<= 1;
    }
#pragma acc atomic write
    last = 7;
  }
  printf("atomics %d %d %d %g %d %d\n", tickets, seen[N - 1], bits, sum, doubled, last);
}

static void shapes(int n) {
  double out[N] = {0}, *p;
  int i, j, found = -1;
#pragma acc data copy(out)
  {
#pragma acc parallel loop
    for (i = 0; n > i; i = 2 + i) out[i] += 1;
#pragma acc parallel loop
    for (i = n; i != 0; --i) out[i - 1] += 2;
#pragma acc parallel loop
    for (int k = 1, end = n / 3; k <= end; k++) out[k] += 4;
#pragma acc parallel loop
    for (i = 0; i < n / 7.0; i++) out[i] += 8;
#pragma acc parallel loop
    for (p = out + 3; p < out + n; p += 4) *p += 16;
#pragma acc parallel loop collapse(force:2)
    for (i = 0; i < 4; i++) {
      const int row = i * 10;
      for (j = 0; j < 10; j++) out[row + j] += j;
    }
#pragma acc kernels
    {
      for (i = 1; i < n; i *= 2) out[i] += 32;
      for (j = 0; j < n; j++)
        if (out[j] > 50) break;
      found = j;
    }
  }
  show("shapes", out);
  printf("found %d %d\n", found, i);
}

static void rows(int height, int width, double (*table)[width]) {
#pragma acc parallel loop collapse(2) copy(table[0:height])
  for (int r = 0; r < height; r++)
    for (int c = 0; c < width; c++) table[r][c] = r * 100 + c;
}

static void integers(signed char small, unsigned large, long wide, register int last) {
  double out[N] = {0};
#pragma acc parallel loop copy(out[010:0x10])
  for (int i = 8; i < last; i++) out[i] = small + (double)large + wide * i;
  show("integers", out);
}

/* The device reads each pointer's own copy, which the construct's section must attach. */
static void attached_locals(void) {
  double first[N] = {0}, second[N] = {0}, *aliased = first, *named = second, **alias = &aliased;
#pragma acc parallel loop copyin(alias[0:1]) copy(aliased[0:N])
  for (int i = 0; i < N; i++) alias[0][i] = i;
  show("aliased", first);
#pragma acc serial copyin(named) copy(named[0:N])
  for (int i = 0; i < N; i++) *named++ = 2 * i;
  show("named", second);
}

int main(void) {
  double table[5][8];
  private_data(5);
  reductions();
  atomics();
  shapes(N);
  integers(-3, 4000000000u, -5000000000, 24);
  attached_locals();
  rows(5, 8, table);
  show("rows", table[0]);
  return 0;
}
