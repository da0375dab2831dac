// Measures the legal placement plans on the whole program.
#pragma once

#include "analysis/host_flow/source_placement.h"
#include "database/records.h"
#include "search/deadline.h"
#include "search/profiling.h"

namespace acctune::search {

struct PlacementCandidate {
  analysis::Placement placement;
  database::Winner record;
  std::vector<ir::StatementEdit> edits;
  std::vector<Microseconds> times;  ///< From the first OpenACC operation to the last; none if it was not run.
  Bytes transferred;
};

struct PlacementSearch {
  std::vector<PlacementCandidate> candidates;  ///< All that are legal.
  std::optional<size_t> winner;
  database::Winner original;                      ///< The record that says to use no plan.
  std::string description;                        ///< Of the winner.
  std::vector<analysis::Refusal> refusals;        ///< Of the sources' directives, with the winner's moves.
  std::vector<analysis::Obstacle> interruptions;  ///< Where the winner, or else the boldest plan, brings all data home.
  std::vector<std::string> notes;
  std::vector<ir::SourceFile> files;  ///< Those that edits may be for.
  Microseconds run_time{};            ///< To expect of the winner.
};

/// Each plan is run with default schedules. One that changes the program's output is dropped, with a note.
PlacementSearch search_placements(Runner& runner, const Version& untuned, const Survey& survey,
                                  const Settings& settings, const std::filesystem::path& scratch,
                                  const Deadline& deadline, Listener& listener);

}  // namespace acctune::search
