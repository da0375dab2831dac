/* Another thread reads, writes and maps the array between regions.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Refused: pthread */
#include "trap.h"
#include <pthread.h>

static void *interfere(void *data) {
  long *a = data;
  a[2] += a[3];
  advance(16, a);
  return NULL;
}

int main(int argc, char **argv) {
  ARGUMENTS;
  long *a = numbers(n);
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (hazard) {
      pthread_t thread;
      pthread_create(&thread, NULL, interfere, a);
      pthread_join(thread, NULL);
    }
  }
  show(n, a);
  return 0;
}
