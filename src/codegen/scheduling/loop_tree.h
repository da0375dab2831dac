#pragma once

#include <algorithm>
#include <vector>

#include "codegen/kernel_analysis.h"
#include "codegen/scheduling.h"

namespace acctune::codegen {

/// Stands in for a size that is not known.
constexpr std::int64_t kTypicalSize = 2048;

/// A kernel's loops as scheduling sees them at one launch. It refers to the situation.
class LoopTree {
 public:
  explicit LoopTree(const Situation& launch) : situation(launch), loops(launch.kernel.analysis->loops) {}

  bool is_parallel(int loop) const { return codegen::is_parallel(situation.kernel, situation.facts, loop); }

  /// The loops from `first` inward that may be collapsed, tiled and reordered together; only `first` if none may.
  std::vector<int> band(int first) const;

  /// The outermost loops inside `loop`, or with kNoLoop in the kernel, that gangs or threads can share.
  std::vector<int> roots_in(int loop) const;

  /// Whether `test` holds for a parallel loop inside `loop`.
  template <class Test>
  bool any_inside(int loop, const Test& test) const {
    return std::ranges::any_of(loops[loop].children, [&](int child) {
      return (is_parallel(child) && test(child)) || any_inside(child, test);
    });
  }

  /// The trip count, or a typical one where it is not known.
  double trips(int loop) const;

  const Situation& situation;
  const std::vector<LoopAnalysis>& loops;
};

}  // namespace acctune::codegen
