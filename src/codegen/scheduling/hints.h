// The clauses that only tune, apart from the code, so that other sets of them can be tried.
#pragma once

#include <vector>

#include "codegen/scheduling/cost_model.h"

namespace acctune::codegen {

struct LoopHint {
  ir::Levels levels;
  ir::SizeEdit sizes;
  int collapse = 1;
  std::vector<int> tile;  ///< Innermost first.

  bool says_where() const { return levels.any() || !tile.empty(); }
};

struct Hints {
  ir::SizeEdit sizes;
  std::vector<LoopHint> loops;  ///< By id.
};

Hints hints_as_written(const Situation& situation);

/// The schedule that obeys the hints and that the model likes best. It is always legal.
ir::Schedule schedule_from(const LoopTree& tree, const CostModel& model, const Hints& hints);

/// Sets of standard clauses that could replace the kernel's own, each of which leaves little to choose.
std::vector<Hints> standard_hints(const LoopTree& tree);

}  // namespace acctune::codegen
