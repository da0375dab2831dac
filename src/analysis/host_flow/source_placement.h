// A placement as standard directives, which must be right with no runtime to check anything.
#pragma once

#include "analysis/host_flow/host_analysis.h"
#include "analysis/host_flow/placement.h"
#include "ir/statement_edits.h"

namespace acctune::analysis {

/// Why an item still moves each time that its directive is reached.
struct Refusal {
  Position directive;
  std::string item;
  std::string section;  ///< The item in the words of the statement, as far as they can be found.
  Objects objects;
  Position around;  ///< The statement that a data region would have to go around.
  Obstacle obstacle;
};

struct SourcePlacement {
  std::vector<ir::StatementEdit> edits;
  std::vector<Refusal> refusals;
  std::vector<Obstacle> remarks;
};

/// Makes the moves of `placement` that directives can say, wherever they can be proven.
SourcePlacement place_in_source(const HostAnalysis& analysis, const Placement& placement,
                                const HasTime& has_time = always);

}  // namespace acctune::analysis
