/* Many independent products of 6 x 6 matrices. Arguments: count repeats */
#include "workload.h"

enum { ORDER = 6 };
typedef double Matrix[ORDER][ORDER];

int main(int argc, char **argv) {
  const int count = int_argument(argc, argv, 1, 700000), repeats = int_argument(argc, argv, 2, 100);
  Matrix *restrict a = malloc(count * sizeof *a), *restrict b = malloc(count * sizeof *b);
  Matrix *restrict c = malloc(count * sizeof *c);
  for (int m = 0; m < count; m++) {
    for (int p = 0; p < ORDER * ORDER; p++) {
      a[m][p / ORDER][p % ORDER] = next_random();
      b[m][p / ORDER][p % ORDER] = next_random();
    }
  }

#pragma acc data copyin(a[0:count], b[0:count]) copyout(c[0:count])
  {
    const double start = now_ms();
    for (int repeat = 0; repeat < repeats; repeat++) {
#pragma acc parallel loop
      for (int m = 0; m < count; m++) {
        for (int i = 0; i < ORDER; i++) {
          for (int j = 0; j < ORDER; j++) {
            double sum = 0.0;
            for (int k = 0; k < ORDER; k++) sum += a[m][i][k] * b[m][k][j];
            c[m][i][j] = sum;
          }
        }
      }
    }
    report_ms(start);
  }
  double weighted = 0.0;
  for (int m = 0; m < count; m++)
    for (int p = 0; p < ORDER * ORDER; p++) weighted += c[m][p / ORDER][p % ORDER] * (1.0 + (m + p) % 7);
  printf("weighted sum %.9e\n", weighted);
  return 0;
}
