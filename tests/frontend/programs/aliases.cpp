// Scalars that a region reaches both by name and in another way.
#include <cstdio>
#include <memory>

struct Totals {
  int count;
  double sum;
};

static void reset(Totals* totals) { totals->sum = 4; }

int main() {
  int seen[2] = {};
  int value = 1;
  const auto show = [&] { std::printf("%d %d %d\n", seen[0], seen[1], value); };

  int& reference = value;
#pragma acc kernels
  {
    value = 5;
    seen[0] = reference;
    reference = 7;
    seen[1] = value;
  }
  show();

  int* pointer = &value;
#pragma acc kernels
  {
    value = 8;
    seen[0] = *pointer;
    *pointer = 9;
    seen[1] = value;
  }
  show();

  const auto bump = [&] { value++; };
  const auto peek = [&] { return value; };
#pragma acc kernels
  {
    bump();
    seen[0] = value;
    value += 2;
    seen[1] = peek();
  }
  show();

  Totals totals{3, 1};
#pragma acc serial copy(totals.sum)
  {
    totals.sum = 2;
    reset(&totals);
    seen[0] = totals.sum;
  }
  std::printf("%d %g\n", seen[0], totals.sum);

  // Only a function that takes a constant reference has seen where `first` lies.
  int* const first = seen;
  int* const* slot = std::addressof(first);
#pragma acc serial copyin(slot[0 : 1]) copy(first[0 : 2])
  slot[0][1] = 11;
  show();
}
