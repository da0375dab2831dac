/* C89 with its habits: implicit declarations, register, old definitions, and names that C++ reserves. */
#include <accelmath.h>

#define N 30
#define FOR_ALL(i) _Pragma("acc parallel loop present(new[:], class[N])") for (i = 0; i < N; i++)
#define TWICE(statement) statement statement

static double template(this, delete)
double this;
int delete;
{
  return this * delete;
}

static fill(new, class)
double new[N], class[N];
{
  register i;
  register double threadIdx = 0.5;
#pragma acc data pcopyout(new) present_or_create(class)
  {
    FOR_ALL(i) class[i] = template(threadIdx, i);
    FOR_ALL(i) new[i] = 0;
    TWICE(FOR_ALL(i) { new[i] += class[i] + sqrt(i); })
    if (threadIdx > 0) return 1;
  }
  return 0;
}

main() {
  double first[N], second[N], rest = 1000;
  int i;
  fill(first, second);
  if (first[1] > 0)
#pragma acc parallel loop reduction(-:rest)
    for (i = 0; i < N; i++) rest -= first[i];
  else
    rest = 0;
  printf("%.4f\n", rest);
  return 0;
}
