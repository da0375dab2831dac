// Where the words of a summary's texts are in scope, since the patch moves those texts into callers.
#pragma once

#include "frontend/host_flow/flow_builder.h"

namespace acctune::frontend {

/// `functions` are those of the summary, in its order. `declarations` are all the user's.
void add_names(FlowBuilder& flow, std::span<const FunctionDecl* const> functions,
               std::span<const NamedDecl* const> declarations);

}  // namespace acctune::frontend
