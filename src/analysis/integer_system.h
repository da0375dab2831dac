#pragma once

#include <vector>

#include "analysis/polynomial.h"

namespace acctune::analysis {

/// Constraints on integer unknowns. One that is not affine is ignored, which can only add solutions.
struct IntegerSystem {
  std::vector<Polynomial> zeros;
  std::vector<Polynomial> non_negatives;

  /// False only if there is certainly no solution.
  bool may_have_solution() const;
};

}  // namespace acctune::analysis
