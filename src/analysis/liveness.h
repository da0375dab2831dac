#pragma once

#include <map>

#include "ir/walk.h"

namespace acctune::analysis {

/// The variables whose current values may still be read, at the edges of one loop.
struct LoopLiveness {
  ir::VariableSet carried;  ///< Read by an iteration before it assigns them.
  ir::VariableSet after;    ///< Where the loop ends, by its test or by a jump.
};

/// By loop id. `at_end` is live where the body ends.
std::map<int, LoopLiveness> find_liveness(const ir::Block& body, const ir::VariableSet& at_end);

/// Removes the assignments whose values are never read.
void remove_dead_assignments(ir::Block& body, const ir::VariableSet& at_end);

}  // namespace acctune::analysis
