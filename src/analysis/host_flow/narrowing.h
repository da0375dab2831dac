// Narrows the `copy` clauses that stay where they are.
#pragma once

#include "analysis/host_flow/region_directives.h"

namespace acctune::analysis {

/// Leaves alone the objects that a new region maps.
StatementEdits narrow_clauses(const HostAnalysis& analysis, const host::Function& function, const Objects& hoisted,
                              const OtherBuilds& other_builds);

}  // namespace acctune::analysis
