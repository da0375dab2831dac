/* Functions with no directive make the arrays, swap them, set their ends and print them.
   Run with: 800 30 0; 37 7 1; 50 0 1
   Database cuts: 10
   Patch cuts: 10
   Patch has: data copy(line->old[0:line->n], line->now[0:line->n]); update device(line->now[0:1], line->now[line->n - 1:1]) */
#include "trap.h"

struct line {
  int n;
  long *old, *now;
};

static void *allocate(size_t bytes) {
  void *made = calloc(bytes, 1);
  if (!made) exit(3);
  return made;
}

static struct line *make_line(int n) {
  struct line *made = allocate(sizeof *made);
  made->n = n;
  made->old = allocate(n * sizeof(long));
  made->now = allocate(n * sizeof(long));
  for (int i = 0; i < n; i++) made->old[i] = i % 5;
  return made;
}

static void smooth(struct line *line) {
  const int n = line->n;
  long *old = line->old, *now = line->now;
#pragma acc parallel loop copyin(old[0:n]) copy(now[0:n])
  for (int i = 1; i < n - 1; i++) now[i] = (old[i - 1] + 3 * old[i + 1] + now[i]) % 1009;
}

static void wrap(int n, long *v) {
  v[0] = v[n - 2];
  v[n - 1] = v[1];
}

static void exchange(long **left, long **right) {
  long *held = *left;
  *left = *right;
  *right = held;
}

int main(int argc, char **argv) {
  ARGUMENTS;
  struct line *line = make_line(n);
  for (int step = 0; step < steps; step++) {
    smooth(line);
    wrap(line->n, line->now);
    exchange(&line->old, &line->now);
    switch (hazard * step) {
      case 2: show(n, line->old); break;
      default: break;
    }
  }
  show(n, line->old);
  show(n, line->now);
  return 0;
}
