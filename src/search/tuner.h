// A whole tuning run: profile and capture, choose a placement, search each kernel, confirm on the program.
#pragma once

#include "database/database.h"
#include "search/cluster/cluster.h"
#include "search/confirmation.h"
#include "search/placement/placement_search.h"

namespace acctune::search {

struct TuningJob {
  Settings settings;
  std::filesystem::path executable;
  std::vector<Command> inputs;  ///< As Runner takes them.
  std::vector<std::string> launcher;
  std::filesystem::path scratch;  ///< A folder that every rank sees.
  std::string release;
  /// Called once, with the files that hold the program's directives, before any search. See ConfirmationPlan.
  std::function<Rebuild(const std::vector<ir::SourceFile>&)> meet_sources;
  Microseconds build_time{};  ///< What a Rebuild is likely to take.
  /// If set, it is called before confirming, and may change what the patch will hold: each kernel's `standard`, and
  /// the placement's directives.
  std::function<void(std::span<Finding>, std::vector<ir::StatementEdit>&)> vet_directives;
  Microseconds vetting_time{};  ///< To keep for that.
};

struct Tuning {
  runtime::DeviceInfo device;
  std::vector<Finding> findings;                     ///< The longest group first.
  std::map<runtime::GroupId, std::string> left_out;  ///< Why other groups that matter have none.
  PlacementSearch placement;
  Confirmation confirmation;
};

/// Trials go into `database` as they are made, and the winners once they are confirmed. It aims to end by the deadline.
/// Throws UserError if the untuned program fails.
Tuning tune_program(const TuningJob& job, const Cluster& cluster, const database::Database& database,
                    const Deadline& deadline, Listener& listener);

}  // namespace acctune::search
