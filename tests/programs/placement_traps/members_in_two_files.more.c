#include <stdlib.h>

#include "system.h"

struct system make_system(int n) {
  struct system made;
  made.n = n;
  made.u = calloc(n, sizeof(long));
  made.f = calloc(n, sizeof(long));
  made.norm = 0;
  return made;
}

long relax(struct system *s) {
  const int n = s->n;
  long *u = s->u, *f = s->f, norm = 0;
#pragma acc parallel loop copy(u[0:n]) copyin(f[0:n]) reduction(+:norm)
  for (int i = 0; i < n; i++) norm += u[i] = (u[i] * 3 + f[i] + i) % 1009;
  return norm;
}
