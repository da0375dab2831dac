#pragma once

#include <chrono>

#include "support/units.h"

namespace acctune::search {

class Stopwatch {
 public:
  Microseconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

class Deadline {
 public:
  explicit Deadline(Microseconds from_now) : allowed_(from_now) {}

  /// Negative once it has passed.
  Microseconds left() const { return allowed_ - watch_.elapsed(); }
  bool has_passed() const { return left().count() <= 0; }

 private:
  Microseconds allowed_;
  Stopwatch watch_;
};

inline double seconds(Microseconds time) { return std::chrono::duration<double>(time).count(); }

}  // namespace acctune::search
