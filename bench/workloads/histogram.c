/* Counts samples of a bell-shaped distribution into few bins. Arguments: samples bins repeats */
#include "workload.h"

int main(int argc, char **argv) {
  const int count = int_argument(argc, argv, 1, 50000000), bins = int_argument(argc, argv, 2, 1000);
  const int repeats = int_argument(argc, argv, 3, 20);
  float *restrict samples = malloc(count * sizeof *samples);
  int *restrict counts = calloc(bins, sizeof *counts);
  for (int i = 0; i < count; i++) {
    const double first = next_random();
    samples[i] = (float)(0.49 * (first + next_random()));
  }

#pragma acc data copyin(samples[0:count]) copy(counts[0:bins])
  {
    const double start = now_ms();
    for (int repeat = 0; repeat < repeats; repeat++) {
#pragma acc parallel loop
      for (int i = 0; i < count; i++) {
        const int bin = (int)(samples[i] * bins);
#pragma acc atomic update
        counts[bin]++;
      }
    }
    report_ms(start);
  }
  long weighted = 0;
  for (int bin = 0; bin < bins; bin++) weighted += (long)counts[bin] * (1 + bin % 7);
  printf("weighted count %ld\n", weighted);
  return 0;
}
