// Classes, references and the standard library in device code.
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <limits>
#include <utility>
#include <vector>

struct Vec {
  double x = 1, y = x + 1;

  Vec() = default;
  Vec(double first, double second) : x(first), y(second) {}
  ~Vec() {}
  Vec& operator+=(const Vec& other) {
    x += other.x;
    y += other.y;
    return *this;
  }
  double length() const { return std::hypot(x, y); }
  friend Vec operator*(double by, Vec v) { return {by * v.x, by * v.y}; }
};

struct Tagged {
  long tag = 7;
};
struct Particle : Tagged, Vec {
  static constexpr double kMasses[] = {1.5, 2.5};
  explicit Particle(int i) : Vec(i, -i) {}
  double mass() const { return kMasses[int(x) % 2] + tag; }
};

class Field {
 public:
  explicit Field(int n) : values_(n, 1.0) {}
  void scale(double by) {
#pragma acc parallel loop
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] *= by + offset(i);
  }
  double total() {
    double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
    for (double value : values_) sum += value;
    return sum;
  }

 private:
  double offset(int i) const { return steps_[i % steps_.size()]; }

  std::vector<double> values_;
  std::vector<int> steps_{4, 0, 2};
};

/// No clause ever names one of these.
struct View {
  double* cells;
  int count;

  double& operator[](int i) const { return cells[i]; }
  void number() {
#pragma acc kernels
    for (int i = 0; i < 10; ++i) cells[i] = i;
  }
};

double through_view() {
  double cells[10];
  View view{cells, 10};
  view.number();
#pragma acc data copy(cells)
#pragma acc parallel loop
  for (int i = 0; i < view.count; ++i) view[i] *= 3;
  return cells[9];
}

void order(int& low, int& high) {
  if (low > high) std::swap(low, high);
}

int main() {
  constexpr int n = 24;
  std::vector<double> out(n);
  std::array<int, n> keys;
  for (int i = 0; i < n; ++i) keys[i] = i * 7 % 11;

#pragma acc parallel loop copyout(out.data()[0 : n]) copyin(keys)
  for (int i = 0; i < std::min<int>(n, keys.size()); ++i) {
    Vec pair[2];
    pair[1] += 0.5 * Particle(i);
    int low = keys[i], high = 5;
    order(low, high);
    const auto [quotient, rest] = std::pair{i / 4, i % 4};
    double local = 0;
    const auto add = [&](auto value) { local += value * i; };
    add(1);
    add(0.25);
    std::array<double, 3> parts{1.0, double(i)};
    for (const double& part : parts) local += part;
    out[i] = pair[1].length() + pair[0].y + Particle(i).mass() + low * high + quotient - rest + local +
             std::clamp(i, 3, 9) + std::max({i, 4, low}) + std::abs(-i) + std::pow(2.0f, i % 3);
  }
  for (const double value : out) std::printf("%.4f ", value);

  double largest = std::numeric_limits<double>::lowest();
  double& alias = largest;
  const double* data = out.data();
#pragma acc kernels copyin(data[0 : n])
  for (int i = 0; i < n; ++i) alias = std::max(alias, data[i]);

  std::vector<std::complex<double>> waves(n);
  std::complex<double> sum = 1;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < n; ++i) {
    waves[i] = std::polar(2.0, i * 0.1) * std::exp(std::complex<double>(0, 1)) / 2.0;
    sum += std::conj(waves[i]) + std::norm(waves[i]) + std::abs(waves.at(i));
  }

  Field field(n);
  field.scale(2);
  std::printf("\n%.4f %.4f %.4f %.4f %.1f\n", largest, sum.real(), sum.imag(), waves[5].imag(),
              field.total() + through_view());
}
