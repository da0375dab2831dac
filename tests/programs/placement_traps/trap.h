/* What the traps share. Each is run with: n steps hazard. The hazard strikes only if the last is not 0. */
#include <stdio.h>
#include <stdlib.h>

#define ARGUMENTS \
  if (argc < 4) return 2; \
  const int n = atoi(argv[1]), steps = atoi(argv[2]), hazard = atoi(argv[3])

static inline long *numbers(int n) {
  long *made = (long *)malloc(n * sizeof(long));
  for (int i = 0; i < n; i++) made[i] = i % 7;
  return made;
}

static inline void advance(int n, long *v) {
#pragma acc parallel loop copy(v[0:n])
  for (int i = 0; i < n; i++) v[i] = (3 * v[i] + i) % 10007;
}

static inline void show(int n, const long *v) {
  long sum = 0;
  for (int i = 0; i < n; i++) sum += (i + 1) * v[i];
  printf("%ld\n", sum);
}
