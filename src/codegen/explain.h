#pragma once

#include <vector>

#include "codegen/scheduling.h"
#include "support/error.h"

namespace acctune::codegen {

/// Notes, in source order, on what each loop became and why: its levels, the reductions and private scalars that
/// were inferred, the guards it rests on and, for a sequential loop, what conflicts and what would free it.
std::vector<Diagnostic> explain(const Situation& situation, const ir::Schedule& schedule);

/// The situation to explain before any launch: no arguments, unknown sizes, and every guard passed.
Situation typical_situation(const Kernel& kernel, const Target& target);

/// Warnings for what is probably a mistake: a dependence in a loop that is promised independent, a sum into a
/// firstprivate scalar that is then lost, a loop that asks for parallelism and cannot have it.
std::vector<Diagnostic> find_mistakes(const Kernel& kernel);

}  // namespace acctune::codegen
