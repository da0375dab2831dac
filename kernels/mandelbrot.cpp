// The area of the Mandelbrot set, with a template, std::complex and std::vector in a compute region.
// Arguments: size
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

template <class Real>
bool stays_bounded(std::complex<Real> point) {
  std::complex<Real> z = 0;
  for (int step = 0; step < 200; ++step) {
    z = z * z + point;
    if (z.real() * z.real() + z.imag() * z.imag() > 4) return false;
  }
  return true;
}

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 1024;
  const double pixel = 3.0 / n;
  std::vector<int> image(n * n);
  int* inside = image.data();

#pragma acc parallel loop collapse(2) copyout(inside[0:n * n])
  for (int y = 0; y < n; ++y)
    for (int x = 0; x < n; ++x) inside[y * n + x] = stays_bounded<double>({x * pixel - 2.0, y * pixel - 1.5});

  std::printf("area %.3f\n", std::accumulate(image.begin(), image.end(), 0) * pixel * pixel);
}
