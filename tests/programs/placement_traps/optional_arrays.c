/* An array, and a record that holds one, exist only on inputs that use them.
   Run with: 200 30 0; 37 6 1
   Database cuts: 10
   Refused: known to exist */
#include "trap.h"

struct tracer {
  int n;
  long *values;
};

static struct tracer *make_tracer(int n, int is_wanted) {
  if (!is_wanted) return NULL;
  struct tracer *made = malloc(sizeof *made);
  made->n = n;
  made->values = numbers(n);
  return made;
}

int main(int argc, char **argv) {
  ARGUMENTS;
  long *extra = NULL, *spare = numbers(n);
  if (!hazard) extra = numbers(n);
  long *chosen = hazard ? NULL : spare;
  struct tracer *tracer = make_tracer(n, !hazard);
  for (int step = 0; step < steps; step++) {
    if (extra) advance(n, extra);
    if (chosen) advance(n, chosen);
    if (tracer) advance(tracer->n, tracer->values);
  }
  printf("%ld\n", hazard ? 0 : extra[1] + chosen[2] + tracer->values[3]);
  return 0;
}
