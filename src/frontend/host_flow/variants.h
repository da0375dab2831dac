// Finds the text in each function that a build with other macros may treat differently.
//
// Text that is not compiled has no types, so it is judged by its words alone.
#pragma once

#include "frontend/host_flow/flow_builder.h"

namespace acctune::frontend {

/// `functions` are those of the summary, in its order.
void add_variants(FlowBuilder& flow, std::span<const FunctionDecl* const> functions);

}  // namespace acctune::frontend
