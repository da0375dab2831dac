/* A thread that is running already is told through atomics to look at the array.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10 */
#include "trap.h"
#include <pthread.h>
#include <sched.h>

static _Atomic int turn;
static long *a;

static void *watch(void *unused) {
  while (turn >= 0) {
    sched_yield();
    if (turn != 1) continue;
    a[0] += a[1];
    turn = 0;
  }
  return unused;
}

int main(int argc, char **argv) {
  ARGUMENTS;
  a = numbers(n);
  pthread_t thread;
  pthread_create(&thread, NULL, watch, NULL);
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (hazard)
      for (turn = 1; turn == 1;) {
      }
  }
  turn = -1;
  pthread_join(thread, NULL);
  show(n, a);
  return 0;
}
