/* A 5 x 5 filter over an image whose sides are prime, so that no row is aligned. Arguments: rows columns repeats */
#include "workload.h"

int main(int argc, char **argv) {
  const int rows = int_argument(argc, argv, 1, 6007), columns = int_argument(argc, argv, 2, 8009);
  const int repeats = int_argument(argc, argv, 3, 100), pixels = rows * columns;
  float *restrict image = malloc(pixels * sizeof *image), *restrict smooth = calloc(pixels, sizeof *smooth);
  float weights[25];
  for (int p = 0; p < 25; p++) weights[p] = (float)next_random() / 12;
  for (int p = 0; p < pixels; p++) image[p] = (float)next_random();

#pragma acc data copyin(image[0:pixels], weights) copy(smooth[0:pixels])
  {
    const double start = now_ms();
    for (int repeat = 0; repeat < repeats; repeat++) {
#pragma acc parallel loop collapse(2)
      for (int y = 2; y < rows - 2; y++) {
        for (int x = 2; x < columns - 2; x++) {
          float sum = 0.0f;
          for (int dy = -2; dy <= 2; dy++)
            for (int dx = -2; dx <= 2; dx++) sum += weights[(dy + 2) * 5 + dx + 2] * image[(y + dy) * columns + x + dx];
          smooth[y * columns + x] = sum;
        }
      }
    }
    report_ms(start);
  }
  double weighted = 0.0;
  for (int p = 0; p < pixels; p++) weighted += smooth[p] * (1.0 + p % 7);
  printf("weighted sum %.5e\n", weighted);
  return 0;
}
