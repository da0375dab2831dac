// Divides a procedure into the steps of a summary, and puts hooks between them.
#pragma once

#include "frontend/fortran/flow/host_flow.h"
#include "frontend/fortran/flow/memory.h"

namespace acctune::frontend::fortran {

/// What the procedures of one source share.
struct FlowContext {
  Memory& memory;
  DeviceCode& device;
  const std::map<const Construct*, Launches>& launches;
  ir::Module& module;
  Editor& editor;
  Companion& companion;
  std::map<int, Lines> after;
  std::set<const Unit*> hooked;
  std::set<const Unit*> leading_to_directives;

  /// The names of the array that turns hooks on, and of the subroutine that they call.
  std::string switches() const { return "acctune_on_" + companion.key(); }
  std::string entry() const { return "acctune_hook_" + companion.key(); }
  void find_ways_to_directives();
  bool may_reach_directive(const Stmt& stmt) const;
};

/// The line that declarations can be added behind; 0 if there is none.
int end_of_declarations(const Program& program, const Unit& unit);

host::Function summarise_unit(FlowContext& context, const Unit& unit);

}  // namespace acctune::frontend::fortran
