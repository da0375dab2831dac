// The least time that a launch could take on a device, whatever its schedule.
#pragma once

#include <cstdint>
#include <string_view>

#include "support/units.h"

namespace acctune::search {

/// What a launch must do.
struct Demand {
  double read = 0;  ///< Distinct bytes, each counted once however often it is touched.
  double written = 0;
  double single_operations = 0;  ///< On reals. A multiply-add is two, and a division or a function one.
  double double_operations = 0;
  /// Data decides what it touches or how often, so these are the sizes of whole arrays, or guesses.
  bool is_estimate = false;

  double bytes() const { return read + written; }
  double operations() const { return single_operations + double_operations; }
};

/// As measured. The rates are for each microsecond.
struct DeviceLimits {
  double copied_bytes = 0;  ///< Read plus written.
  double read_bytes = 0;
  double single_operations = 0;
  double double_operations = 0;
  Microseconds launch{};  ///< Of a kernel that does nothing.
};

struct Roofline {
  Roofline(const Demand& launch_demand, const DeviceLimits& limits, Bytes cache);

  Microseconds floor() const { return launch + std::max(memory, compute); }
  /// "memory", "compute" or "launch".
  std::string_view bound() const;
  /// Whether no schedule could gain much on `time`, which is at least `share` of the way to the floor.
  bool is_reached_by(Microseconds time, double share) const;

  Demand demand;
  Microseconds memory;
  Microseconds compute;
  Microseconds launch;
  bool fits_cache;  ///< Enough of the data may stay in the cache for a launch to pass the memory roof.
};

}  // namespace acctune::search
