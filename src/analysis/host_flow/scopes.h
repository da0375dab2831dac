// Where a plan could apply, and which plans are worth measuring.
#pragma once

#include "analysis/host_flow/host_analysis.h"
#include "analysis/host_flow/placement.h"

namespace acctune::analysis {

/// The stretch of each function from its first compute construct to its last, and each loop around one.
/// Callers come before their callees, and outer loops before inner ones.
std::vector<Scope> candidate_scopes(const HostAnalysis& analysis);

/// All are legal. Each but the first of a choice of scopes adds a move to the one before it.
std::vector<Placement> propose_placements(const HostAnalysis& analysis, const HasTime& has_time = always);

/// The plan in a sentence for people.
std::string describe(const HostAnalysis& analysis, const Placement& placement);

}  // namespace acctune::analysis
