// Random OpenACC programs that keep their promises, and whose arithmetic is exact in any order.
#pragma once

#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <vector>

namespace acctune::test {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  int below(size_t count) { return static_cast<int>(engine_() % count); }
  bool chance(int percent) { return below(100) < percent; }
  template <class Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

 private:
  std::mt19937_64 engine_;
};

/// Everything that a program reads and writes, by name. A scalar is an array of one.
using State = std::map<std::string, std::vector<std::int64_t>>;

/// C with one compute region in `void run(long** state)`, which takes the arrays of a State in order.
std::string random_program(Dice& dice, const std::string& region = "");
State random_state(Dice& dice);

}  // namespace acctune::test
