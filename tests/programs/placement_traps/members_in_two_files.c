/* The loop is in a file with no directive, and the arrays are members of a record.
   Run with: 200 30 0; 37 6 1; 50 0 1
   Database cuts: 10
   Patch cuts: 10 */
#include <stdio.h>
#include <stdlib.h>

#include "system.h"

int main(int argc, char **argv) {
  if (argc < 4) return 2;
  const int n = atoi(argv[1]), steps = atoi(argv[2]), hazard = atoi(argv[3]);
  struct system system = make_system(n);
  for (int step = 0; step < steps; step++) {
    system.norm = relax(&system);
    if (hazard) system.f[step] = system.u[1];
  }
  printf("%ld %ld\n", system.norm, system.u[2]);
  return 0;
}
