// What the hooks of one scope must do so that the program cannot tell that its data stays on the device.
//
// While a scope is open, a kept item outlives its construct, and its copy to the host is put off. The proof is that
// each step which may run meanwhile either cannot touch a kept object, or has a hook that first brings what it touches
// up to date, or has a hook that closes the scope. Closing brings everything home, and so is always right.
#pragma once

#include "analysis/host_flow/host_analysis.h"
#include "analysis/host_flow/placement.h"

namespace acctune::analysis {

struct HookId {
  size_t unit = 0;
  int number = 0;

  auto operator<=>(const HookId&) const = default;
};

/// Kept data that a step is about to touch.
struct Need {
  const host::Access* exact = nullptr;  ///< If set, it is only the bytes of this access.
  Objects objects;
  bool writes = false;
};

struct HookPlan {
  const host::Step* step = nullptr;
  bool closes = false;
  bool ends = false;   ///< It closes after the scope's last step, so dead data need not come home.
  bool opens = false;  ///< And it is the context of the directives that its step reaches.
  bool offloads = false;
  std::vector<Need> needs;
};

/// A directive, as the step of the scope's own function that has the hook `context` reaches it.
struct KeptSite {
  int context = 0;
  size_t unit = 0;
  int line = 0;

  auto operator<=>(const KeptSite&) const = default;
};

struct KeptItem {
  std::string name;
  Objects objects;
  bool is_overwritten = false;  ///< The device does so before it reads any of it.
};

struct ScopePlan {
  std::map<HookId, HookPlan> hooks;
  std::map<KeptSite, std::vector<KeptItem>> kept;
  Objects live;  ///< After the scope.
  /// The directives that it is open for: each with an empty name, and with that of each item that it keeps.
  std::set<std::pair<Place, std::string>> served;
  std::vector<Obstacle> interruptions;  ///< Where it has to close.
};

/// Nothing if some step needs a hook that it does not have.
std::optional<ScopePlan> plan_scope(const HostAnalysis& analysis, const Scope& scope, const Placement& placement);

}  // namespace acctune::analysis
