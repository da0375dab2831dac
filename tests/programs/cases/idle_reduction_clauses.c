// Reduction clauses that name what their loops never change, as when one clause is pasted onto every loop.
// A value that is worked out from such a variable before the loop must be of the variable, not of a private copy.
#include <stdio.h>

enum { N = 1000 };
static double a[N];

static double sum(void) {
  double all = 0;
  for (int i = 0; i < N; i++) all += a[i];
  return all;
}

int main(void) {
  long total = 13;
  int bins[4] = {3, 5, 7, 9};

#pragma acc kernels copy(total)
  {
    const long base = total % 5;
#pragma acc loop independent reduction(+ : total)
    for (int i = 0; i < N; i++) a[i] = base;
  }
  printf("scalar %.0f %ld\n", sum(), total);

#pragma acc parallel copy(total)
  {
    const long base = total;
#pragma acc loop reduction(* : total)
    for (int i = 0; i < N; i++) {
      a[i] = base;
      if (N < 10) total *= 2;
    }
  }
  printf("dead update %.0f %ld\n", sum(), total);

#pragma acc kernels copy(bins)
  {
    const int base = bins[1];
#pragma acc loop independent reduction(+ : bins[0 : 4])
    for (int i = 0; i < N; i++) a[i] = base;
  }
  printf("array %.0f %d\n", sum(), bins[1]);
}
