/* An array of more than 2^31 elements: one long loop, a nest whose own counters fit 32 bits, and sections beyond. */
#include <stdio.h>
#include <stdlib.h>

int main(void) {
  const int rows = 32771, columns = 65539;
  const long n = (long)rows * columns;
  unsigned char *a = malloc(n);
  long sum = 0;
#pragma acc data copyout(a[0:n])
  {
#pragma acc parallel loop
    for (long i = 0; i < n; i++) a[i] = i >> 24;
#pragma acc parallel loop collapse(2)
    for (int row = 0; row < rows; row++)
      for (int column = 0; column < columns; column++) a[(long)row * columns + column] += column & 3;
#pragma acc update self(a[n - 5:5])
    a[n - 2] += 100;
#pragma acc update device(a[n - 2:1])
#pragma acc kernels
    for (long i = 0; i < n; i++) sum += a[i];
  }
  printf("%ld %d %d\n", sum, a[1L << 31], a[n - 2]);
}
