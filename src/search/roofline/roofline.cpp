#include "search/roofline/roofline.h"

#include <algorithm>

namespace acctune::search {
namespace {

constexpr double kCachesToStream = 4;
/// A time this far below the floor shows that the floor is wrong.
constexpr double kRefuted = 1.03;

/// Memory is slower when it has to turn between reading and writing.
Microseconds memory_time(const Demand& demand, const DeviceLimits& limits) {
  const double paired = 2 * std::min(demand.read, demand.written);
  return Microseconds(paired / limits.copied_bytes +
                      (demand.bytes() - paired) / std::max(limits.read_bytes, limits.copied_bytes));
}

}  // namespace

Roofline::Roofline(const Demand& launch_demand, const DeviceLimits& limits, Bytes cache)
    : demand(launch_demand),
      memory(memory_time(demand, limits)),
      compute(demand.single_operations / limits.single_operations +
              demand.double_operations / limits.double_operations),
      launch(limits.launch),
      fits_cache(demand.bytes() < kCachesToStream * static_cast<double>(cache.count())) {}

std::string_view Roofline::bound() const {
  if (launch >= std::max(memory, compute)) return "launch";
  return memory >= compute ? "memory" : "compute";
}

bool Roofline::is_reached_by(Microseconds time, double share) const {
  const Microseconds work = fits_cache ? compute : std::max(memory, compute);
  const double reached = (launch + (demand.is_estimate ? Microseconds() : work)) / time;
  return reached >= share && reached <= kRefuted;
}

}  // namespace acctune::search
