/* A covariance matrix under one kernels construct with no loop directives. acctune finds the parallel loops, the
   private scalars and the reductions; `acctune explain` shows them.
   Arguments: samples features */
#include <stdio.h>
#include <stdlib.h>

static void covariance(int samples, int features, float data[restrict samples][features],
                       float result[restrict features][features]) {
  float mean[features];
#pragma acc kernels copyin(data[0:samples][0:features]) create(mean) copyout(result[0:features][0:features])
  {
    for (int f = 0; f < features; f++) {
      float sum = 0.0f;
      for (int s = 0; s < samples; s++) sum += data[s][f];
      mean[f] = sum / samples;
    }
    for (int f = 0; f < features; f++)
      for (int g = 0; g < features; g++) {
        float sum = 0.0f;
        for (int s = 0; s < samples; s++) sum += (data[s][f] - mean[f]) * (data[s][g] - mean[g]);
        result[f][g] = sum / (samples - 1);
      }
  }
}

int main(int argc, char **argv) {
  const int samples = argc > 1 ? atoi(argv[1]) : 2000;
  const int features = argc > 2 ? atoi(argv[2]) : 256;
  float(*data)[features] = malloc(samples * sizeof *data);
  float(*result)[features] = malloc(features * sizeof *result);
  for (int s = 0; s < samples; s++)
    for (int f = 0; f < features; f++) data[s][f] = (s * (f + 1)) % 17 / 17.0f;

  covariance(samples, features, data, result);

  double trace = 0.0;
  for (int f = 0; f < features; f++) trace += result[f][f];
  printf("total variance %.3f\n", trace);
  free(data);
  free(result);
  return 0;
}
