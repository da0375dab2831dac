// Recovers dimensions from flat subscripts. The distance between a[i * n + j] and a[i' * n + j'] is
// n * (i - i') + (j - j'), which is zero only if both parts are, provided that j - j' cannot reach n.
// That proviso involves run-time sizes, so it is tested at launch.
#pragma once

#include <vector>

#include "analysis/ranges.h"

namespace acctune::analysis {

/// Contributes stride * (first - second) bytes to the distance between two accesses.
struct Dimension {
  Polynomial stride;
  Polynomial first;
  Polynomial second;

  bool operator==(const Dimension&) const = default;
};

struct Dimensions {
  std::vector<Dimension> outer;
  Dimension bytes;  ///< What is left, with stride 1.
  Polynomial first_size;
  Polynomial second_size;

  bool operator==(const Dimensions&) const = default;
};

enum class Splitting : std::uint8_t {
  BySymbolicStrides,
  ByAllStrides,
  ByOffset,  ///< The accesses lie further apart than either moves, as a[i] and a[i + n] do.
};

/// Splits the distance between two accesses in different iterations of `loop`.
Dimensions split_dimensions(const AccessMap& map, int loop, const Access& first, const Access& second,
                            Splitting splitting);

/// The proviso: the accesses can overlap only if they agree in every outer dimension.
bool are_apart(const Dimensions& dimensions, const Ranges& ranges);

}  // namespace acctune::analysis
