// Builds a program, and tries every placement that the analysis proposes for it, as a record and as directives.
#pragma once

#include "analysis/host_flow/source_placement.h"
#include "common/workspace.h"
#include "runtime/capture/profile.h"

namespace acctune::test {

struct ProgramRun {
  Outcome outcome;
  runtime::Profile profile;
};

class PlacedProgram : public Workspace {
 public:
  /// `device` is "multicore", or "nvidia" for the stand-in.
  explicit PlacedProgram(const std::string& device) : Workspace({{"ACC_DEVICE_TYPE", device}}) {}

  /// Builds ./original, runs it once, and analyses it. `others` are linked too, but not given to acctune to compile.
  void analyse(const Words& sources, const Words& arguments, const Words& others = {});
  void build(const Words& sources, const std::string& name, const Words& flags = {}) const;

  const std::vector<analysis::Placement>& placements() const { return placements_; }
  /// The last of the first choice of scopes: the one with most moves.
  const analysis::Placement& boldest() const;
  analysis::SourcePlacement in_source(const analysis::Placement& placement) const;
  /// All the rewritten sources, one after another.
  std::string rewritten(const analysis::Placement& placement) const;

  ProgramRun run_original(const Words& arguments, Environment variables = {}) const;
  ProgramRun run_placed(const analysis::Placement& placement, const Words& arguments, Environment variables = {},
                        const std::string& name = "original") const;
  ProgramRun run_rewritten(const analysis::Placement& placement, const Words& arguments);

  /// Every placement, in both forms, must end and print as the original does on each input.
  void expect_all_agree(const std::vector<Words>& inputs);

 private:
  ProgramRun observe(const std::string& name, const Words& arguments, Environment variables,
                     bool in_detail = false) const;

  Words sources_;
  Words others_;
  database::Key key_;
  std::vector<ir::SourceFile> files_;
  std::unique_ptr<analysis::HostAnalysis> analysis_;
  std::vector<analysis::Placement> placements_;
  std::map<std::string, std::string> builds_;  ///< By their rewritten text.
};

}  // namespace acctune::test
