// The last word on what the search found: the whole program, untuned and tuned, in turns.
#pragma once

#include <functional>
#include <map>
#include <span>

#include "ir/statement_edits.h"
#include "search/deadline.h"
#include "search/finding.h"
#include "search/profiling.h"

namespace acctune::search {

/// One value for each version of the program.
template <class Value>
struct ByVersion {
  Value untuned{};
  Value database{};
  Value directives{};
};

struct Confirmation {
  /// The groups of a run that timed each launch.
  ByVersion<std::map<runtime::GroupId, runtime::LaunchGroup>> groups;
  ByVersion<Microseconds> active;  ///< Medians, of the runs that did not.
  ByVersion<Microseconds> wall;
  ByVersion<Microseconds> device_start;
  ByVersion<std::vector<Microseconds>> active_runs;
  ByVersion<Microseconds> kernels;  ///< The sum of all launches, in the run that timed them.
  ByVersion<Bytes> transferred;
  std::vector<database::Winner> winners;                    ///< The records that were confirmed.
  ByVersion<std::vector<runtime::TransferSite>> transfers;  ///< Of the runs that timed each launch.
  bool has_plan = false;                                    ///< The placement plan is among the winners.
  std::vector<ir::StatementEdit> statements;                ///< The placement that the rewritten sources have.
  int rounds = 0;
  bool saw_the_end = true;  ///< False if the runs were ended early.
  bool agrees = false;      ///< In exit status and output.
  size_t compared_words = 0;
  std::vector<std::string> notes;
};

/// Builds the program from sources with these edits, and returns it. Throws UserError.
using Rebuild =
    std::function<std::filesystem::path(std::span<const ir::DirectiveEdits>, std::span<const ir::StatementEdit>)>;

struct ConfirmationPlan {
  Version untuned;
  /// If unset, a database of the standard winners stands in for the directives.
  Rebuild rebuild;
  std::vector<database::Winner> other_winners;  ///< Those that the user's database has already.
  std::filesystem::path scratch;
  size_t rounds = 1;
  /// The placement that has won so far, in both its forms. With an empty schedule, the record only retires an old plan.
  std::optional<database::Winner> placement;
  std::vector<ir::StatementEdit> statements;
  std::vector<runtime::LaunchGroup> host_loops;  ///< As the placement runs them, with default schedules.
};

/// The runs that confirm() makes for so many rounds, if all goes well.
size_t runs_to_confirm(size_t rounds);

/// A winner that changes the output or slows the program is put back to the baseline in `findings`, with a note.
/// Rounds beyond the first stop at the deadline.
Confirmation confirm(Runner& runner, const Survey& survey, const ConfirmationPlan& plan, const Settings& settings,
                     const Deadline& deadline, std::span<Finding> findings);

}  // namespace acctune::search
