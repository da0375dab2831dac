// `tune --check-with`: the patch keeps only what is right and no slower under the user's own OpenACC compiler.
#pragma once

#include <map>

#include "cli/tune_sources.h"
#include "cli/words.h"
#include "report/report.h"
#include "search/agreement.h"
#include "search/tuner.h"

namespace acctune::cli {

class OtherCompiler {
 public:
  /// Builds and runs the original sources, so that a wrong command fails before any search. Throws UserError.
  OtherCompiler(const std::string& command, TunedSources& sources, const search::TuningJob& job,
                search::Listener& listener);

  /// Tries the changes one at a time, each on top of those that were kept. A kernel whose best directives fail gets its
  /// runners-up until the deadline. What is left then is tried all at once.
  void vet(std::span<search::Finding> findings, std::vector<ir::StatementEdit>& placement,
           const search::Deadline& deadline);

  /// Confirming may have dropped some of those changes. If the rest fail without them, there is no patch.
  void vet_confirmed(search::Tuning& tuning);

  const std::vector<report::OtherBuild>& builds() const { return builds_; }

 private:
  using Expectations = std::vector<search::ExpectedOutcome>;  ///< By input.

  struct Build {
    std::filesystem::path program;
    std::vector<Microseconds> times;
  };

  std::filesystem::path build(const Words& compiler, const Sources& sources);
  /// Once on each input.
  std::vector<search::Observed> run_once(Build& build, bool is_ours = false) const;
  Expectations learn(Build& build, bool is_ours, const std::vector<search::Observed>& first, size_t more_runs) const;
  std::optional<std::string> difference_in(const std::vector<search::Observed>& outcomes) const;
  std::optional<std::string> objection_to(Build& candidate);
  bool accepts(const std::string& change, std::span<const ir::DirectiveEdits> edits,
               std::span<const ir::StatementEdit> placement);
  void record(report::OtherBuild build);

  Words command_;
  TunedSources& sources_;
  const search::TuningJob& job_;
  search::Listener& listener_;
  TemporaryFolder scratch_{"acctune-check"};
  int folders_ = 0;
  Microseconds timeout_{};
  search::Deadline deadline_{Microseconds()};
  Build original_;
  Build kept_;  ///< With all the changes that were accepted so far.
  Expectations theirs_;
  Expectations ours_;                     ///< Only if the other compiler's original differs from acctune's.
  std::map<std::string, bool> verdicts_;  ///< By patch.
  std::vector<report::OtherBuild> builds_;
};

}  // namespace acctune::cli
