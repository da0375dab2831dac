#pragma once

#include <optional>
#include <span>

#include "support/units.h"

namespace acctune::report {

struct Interval {
  double low = 0;
  double high = 0;
  double confidence = 0;  ///< At least 0.95 if there are enough runs; 0.9 with three of each.
};

/// Bounds on the ratio of `before` to `after`, by the Mann-Whitney test, which assumes no shape of the noise.
/// Nullopt with fewer than two runs of either.
std::optional<Interval> speed_up_interval(std::span<const Microseconds> before, std::span<const Microseconds> after);

}  // namespace acctune::report
