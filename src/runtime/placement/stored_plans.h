// The placement plans that the database holds for this program, proven anew from its own summaries.
#pragma once

#include <memory>

#include "acctune/hooks.h"
#include "analysis/host_flow/scope_plan.h"
#include "database/key.h"

namespace acctune::runtime {

struct StoredPlan {
  database::DeviceKey device;
  analysis::Placement placement;
  std::vector<analysis::ScopePlan> scopes;
  std::map<analysis::HookId, size_t> openers;  ///< The scope that each hook opens.
};

struct StoredPlans {
  std::vector<acctune_flow*> flows;  ///< By unit.
  std::unique_ptr<analysis::HostAnalysis> analysis;
  std::vector<StoredPlan> plans;

  /// That of the device, or else of one with its architecture; null if there is neither.
  const StoredPlan* for_device(const database::DeviceKey& device) const;
};

/// A plan that cannot be used is left out, with a warning or a note in the trace.
StoredPlans read_stored_plans();

}  // namespace acctune::runtime
