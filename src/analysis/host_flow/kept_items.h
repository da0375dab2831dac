// Which items of a scope's directives may outlive their constructs.
#pragma once

#include "analysis/host_flow/scope_plan.h"

namespace acctune::analysis {

struct KeptData {
  Objects objects;
  Objects short_lived;  ///< Those that something touches where no hook can be: at the end of a block.
};

/// Fills the plan's `kept`.
KeptData choose_kept_items(const HostAnalysis& analysis, const Scope& scope, bool keeps_scalars, ScopePlan& plan);

}  // namespace acctune::analysis
