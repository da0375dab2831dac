#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "database/records.h"
#include "ir/directive_edits.h"
#include "runtime/capture/profile.h"
#include "search/roofline/roofline.h"

namespace acctune::search {

struct Choice {
  std::string schedule;
  Microseconds time{};  ///< Of a replayed launch.
  /// What makes it the default. Unset if it is the default already, or if standard directives cannot say it.
  std::optional<ir::DirectiveEdits> edits;
  double joules = 0;                      ///< Of a launch, if that was measured.
  std::optional<double> fast_math_error;  ///< If it uses fast math: the largest relative error in what it wrote.
};

struct LoopName {
  std::string counter;
  int line = 0;
};

/// What the search found for one captured launch.
struct Finding {
  runtime::GroupId group;
  database::Key key;
  std::string place;
  Choice baseline;
  Choice best;
  Choice standard;  ///< The best that standard directives can say.
  /// The finalists but the baseline, fastest first, whether they beat it or not.
  std::vector<Choice> finalists;
  std::map<std::string, Microseconds> times;  ///< Of every verified schedule.
  std::int64_t launches = 0;
  int trials = 0;
  int failed_trials = 0;
  int compared_trials = 0;  ///< Those whose data was found equal to the baseline's.
  double rounding = 0;      ///< The relative difference that reductions were allowed in that.
  double sequential_coverage = 0;
  bool is_order_dependent = false;
  std::vector<LoopName> loops;  ///< By id.
  bool is_pinned = false;       ///< The user chose `best`.
  bool tried_fast_math = false;
  bool wants_time = false;  ///< The search had not ended by itself.
  std::string ending;       ///< Why it ended.
  Microseconds searching_time{};
  std::vector<Microseconds> history;        ///< Of this run's trials, in order; 0 for one that failed.
  std::map<std::string, std::string> code;  ///< By schedule, for each that confirming may make the best.
  std::optional<Roofline> roofline;
  std::vector<std::string> notes;
};

/// A kernel's directives serve all its sizes. This makes the `standard` of its first finding the one of that finding's
/// standard finalists, or its baseline, that takes the least time at all sizes together.
void compromise(std::span<Finding> findings, double least_gain);

/// For each kernel, the edits of its first finding.
std::vector<ir::DirectiveEdits> edits_of(std::span<const Finding> findings);

/// The record that makes programs use `choice`.
database::Winner winner_of(const Finding& finding, const Choice& choice);

}  // namespace acctune::search
