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
  Conduct conduct_of(InstanceId instance, std::span<const host::Step> steps) const;
  /// The objects that may be read after any of the instances has run the steps, if only by a later run of those steps.
  Objects live_after(std::span<const InstanceId> instances, std::span<const host::Step> steps) const;
  /// The steps that may write the object.
  const std::vector<Place>& writers_of(const Touch& touch) const;

  const LinkedProgram program;
  const PointsTo pointers{program};
  const EffectTable effects{program, pointers};
  const Timeline timeline{program, effects};

 private:
  /// When each object may be read or mapped for the last time.
  const std::map<ObjectId, int>& last_reads() const;

  mutable std::optional<std::map<ObjectId, int>> last_reads_;
  mutable std::map<Touch, std::vector<Place>> writers_;
};

}  // namespace acctune::analysis
