// What the atomics of a kernel cost when they meet on few addresses.
#pragma once

#include "codegen/scheduling/loop_tree.h"

namespace acctune::codegen {

struct Contention {
  double updates = 0;    ///< Of the arrays that gangs could combine, in one launch.
  double elements = 0;   ///< Of the largest of those arrays.
  double size = 0;       ///< Of its elements.
  bool is_exact = true;  ///< Combining cannot change the rounding.

  /// The `combine` that covers the arrays as far as shared memory does; 0 if there are none.
  int window() const;
  /// The cycles that the updates take.
  double cycles(int combine, double gangs, const Target& target) const;
};

Contention find_contention(const LoopTree& tree);

}  // namespace acctune::codegen
