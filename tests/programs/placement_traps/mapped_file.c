/* The array is a file, which outlives a program that calls exit. The parent prints what the child left in it.
   Run with: 200 30 0; 37 6 1
   Refused: cannot be seen into */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "trap.h"

int main(int argc, char **argv) {
  ARGUMENTS;
  if (argc == 4) {
    char command[200];
    snprintf(command, sizeof command, "%s %d %d %d child && cksum <file && rm file", argv[0], n, steps, hazard);
    if (system(command) != 0) return 1;
    return 0;
  }
  const int file = open("file", O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, n * sizeof(long)) != 0) return 1;
  long *a = mmap(NULL, n * sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    if (hazard && step == 3) exit(0);
  }
  return 0;
}
