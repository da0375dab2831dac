// Finds out where the untuned program spends its time, and captures the launches that are worth tuning.
#pragma once

#include <map>

#include "search/program.h"
#include "search/settings.h"

namespace acctune::search {

struct CapturedGroup {
  size_t run = 0;    ///< An index into Survey::runs,
  size_t group = 0;  ///< and into that run's groups.
  Microseconds total{};
};

struct Survey {
  /// Of the untuned program. The first has a profile with at least one group.
  std::vector<ProgramRun> runs;
  std::vector<CapturedGroup> captured;               ///< The longest first.
  std::map<runtime::GroupId, std::string> left_out;  ///< Why groups that matter have no capture.
  Microseconds run_time{};                           ///< To expect of a run that captures and compiles nothing.

  const runtime::Profile& profile() const { return *runs.front().profile; }
};

/// Throws UserError if the program fails, is not steady in its exit status, or launches no kernel.
Survey survey_program(Runner& runner, const Version& untuned, const Settings& settings);

}  // namespace acctune::search
