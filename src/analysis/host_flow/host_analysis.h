// All that is known of a whole program's host code.
#pragma once

#include <span>

#include "analysis/host_flow/timeline.h"

namespace acctune::analysis {

/// Asked between the steps of a search. Once it says no, the search gives what it has.
using HasTime = std::function<bool()>;
inline bool always() { return true; }

/// Neighbouring statements of one block, over which data could stay on the device.
struct Scope {
  size_t unit = 0;
  const host::Function* function = nullptr;
  std::span<const host::Step> steps;

  bool is_loop() const { return steps.size() == 1 && steps[0].kind == host::Kind::Loop; }
};

class HostAnalysis {
 public:
  explicit HostAnalysis(std::vector<host::Summary> summaries) : program(std::move(summaries)) {}

  Effects effects_of(InstanceId instance, std::span<const host::Step> steps) const;
  /// The objects that may be read after the steps have run, if only by a later run of those steps.
  Objects live_after(InstanceId instance, std::span<const host::Step> steps) const;

  const LinkedProgram program;
  const PointsTo pointers{program};
  const EffectTable effects{program, pointers};
  const Timeline timeline{program, effects};
};

}  // namespace acctune::analysis
