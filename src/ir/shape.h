#pragma once

#include <cstdint>
#include <vector>

namespace acctune::ir {

/// The size of one launch: each loop's largest trip count, by loop id.
using Shape = std::vector<std::int64_t>;

/// For a loop whose bounds depend on data.
constexpr std::int64_t kUnknownTrips = -1;

}  // namespace acctune::ir
