// Each instance of a template runs its own region, whatever its arguments are.
#include <cstdio>
#include <vector>

constexpr int kCount = 16;

template <class Body>
void for_all(Body&& body) {
#pragma acc parallel loop
  for (int i = 0; i < kCount; ++i) body(i);
}

template <class Function>
double total_of(Function function) {
  double total = 0;
#pragma acc parallel loop reduction(+ : total)
  for (int i = 0; i < kCount; ++i) total += function(i);
  return total;
}

template <class Inner>
struct Doubled {
  Inner inner;
  double operator()(int i) const { return 2 * inner(i); }
};

// One lambda expression, but a closure type for each instance.
template <class T, int Power>
double powers(T base) {
  return total_of([=](int i) {
    T product = 1;
    for (int k = 0; k < Power; ++k) product *= base + i;
    return product;
  });
}

double half(int i) { return i / 2.0; }
double third(int i) { return i / 3.0; }
template <double (*Function)(int), bool... Negate>
double called() {
  double total = 0;
#pragma acc serial copy(total)
  if constexpr ((Negate || ...)) {
    total = -Function(kCount);
  } else {
    total = Function(kCount);
  }
  return total;
}

template <class Data>
double last_of(Data& data) {
  double last = 0;
#pragma acc data copyin(data[0 : kCount])
#pragma acc serial copyout(last)
  last = data[kCount - 1];
  return last;
}

template <class Function, class... Arguments>
double forwarded(Function function, Arguments... arguments) {
  double total = total_of([=](int i) { return function(i, arguments...); });
#pragma acc serial copy(total)
  total += function(1, arguments...);
  return total;
}

class Owner {
  struct Secret {
    double operator()(int i) const { return i % 2; }
  };

 public:
  double run() {
    return total_of(Secret()) + total_of([this](int i) { return weight_ * i; });
  }

 private:
  double weight_ = 0.25;
};

int main() {
  double cells[kCount], *pointer = cells, gain = 3;
  const int shift = 2;
  std::vector<float> floats(kCount);
#pragma acc data copyout(cells)
  {
    for_all([=](int i) { pointer[i] = gain * i + shift; });
    const auto again = [&](int i) { pointer[i] += gain + cells[i]; };
    for_all(again);
  }
  for_all([&, shift](int i) { floats[i] = cells[i] - shift; });

  struct Local {
    int modulus;
    int operator()(int i) const { return i % modulus; }
  };
  const auto square = [](int i) { return i * i; };
  const auto cube = [](int i) { return i * i * i; };
  std::printf("%g %g %g\n", total_of(Local{5}), total_of(Doubled<decltype(square)>{square}),
              total_of(Doubled<decltype(cube)>{cube}));
  std::printf("%g %g %g\n", powers<int, 2>(1), powers<double, 2>(0.5), powers<int, 3>(1));
  std::printf("%g %g %g\n", called<half>(), called<third, false>(), called<third, false, true>());
  std::printf("%g %g %g %g\n", last_of(cells), last_of(pointer), last_of(floats), Owner().run());

  std::printf("%g %g\n", forwarded([](int i, int a, double b) { return i * a + b; }, 2, 0.5),
              forwarded([](int i, float a) { return i * a; }, 1.5F));

  const auto generic = [](auto step) {
    decltype(step) total = 0;
#pragma acc parallel loop reduction(+ : total)
    for (int i = 0; i < kCount; ++i) total += step;
    return total;
  };
  std::printf("%d %g\n", generic(2), generic(0.25));
}
