/* Heat spreading through a plate whose left edge is held hot, written as a first port to OpenACC often is:
   the loops keep the order of the Fortran original, so the inner one strides through memory.
   Arguments: size sweeps */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  const int n = argc > 1 ? atoi(argv[1]) : 1024;
  const int sweeps = argc > 2 ? atoi(argv[2]) : 20;
  double(*restrict plate)[n] = calloc(n, sizeof *plate);
  double(*restrict next)[n] = calloc(n, sizeof *next);
  for (int row = 0; row < n; row++) plate[row][0] = 100.0;

  double change = 0.0;
#pragma acc data copy(plate[0:n][0:n]) create(next[0:n][0:n])
  for (int sweep = 0; sweep < sweeps; sweep++) {
    change = 0.0;
#pragma acc parallel loop gang reduction(max:change)
    for (int column = 1; column < n - 1; column++) {
#pragma acc loop vector reduction(max:change)
      for (int row = 1; row < n - 1; row++) {
        next[row][column] = 0.25 * (plate[row - 1][column] + plate[row + 1][column] +
                                    plate[row][column - 1] + plate[row][column + 1]);
        change = fmax(change, fabs(next[row][column] - plate[row][column]));
      }
    }
#pragma acc parallel loop gang
    for (int column = 1; column < n - 1; column++) {
#pragma acc loop vector
      for (int row = 1; row < n - 1; row++) plate[row][column] = next[row][column];
    }
  }
  printf("last change %.6f, next to the hot edge %.6f\n", change, plate[n / 2][1]);
  free(plate);
  free(next);
  return 0;
}
