// Spells the data region around some statements, and the updates inside it.
#pragma once

#include "analysis/host_flow/hoisting.h"
#include "analysis/host_flow/other_builds.h"
#include "ir/statement_edits.h"

namespace acctune::analysis {

/// Edits by the statement that they are for.
class StatementEdits {
 public:
  ir::StatementEdit& operator[](const Statement& statement);
  /// Those of `inner` go nearer to their statements.
  void add(const StatementEdits& inner);
  bool has(const host::Step& step) const { return edits_.contains(&step); }
  /// In the order of the text, outer statements first.
  std::vector<ir::StatementEdit> list() const;
  bool operator==(const StatementEdits&) const = default;

 private:
  std::map<const host::Step*, ir::StatementEdit> edits_;
};

struct RegionPlan {
  InstanceId root = host::kNone;
  std::span<const host::Step> steps;
  bool needs_braces = false;
  std::vector<Hoisted> arrays;
  std::vector<Statement> exits;
  bool offloads = false;
  SteadyValues* values = nullptr;  ///< Of the steps.
  const OtherBuilds* other_builds = nullptr;

  /// Whether a data construct fits around it. If not, it takes `enter data` and `exit data`.
  bool is_one_block() const { return steps.size() == 1 && exits.empty() && !steps[0].declares; }
};

/// Adds to `remarks` the loops that it would have offloaded, but for their rounding.
StatementEdits spell_region(const HostAnalysis& analysis, const RegionPlan& plan, std::vector<Obstacle>& remarks);

}  // namespace acctune::analysis
