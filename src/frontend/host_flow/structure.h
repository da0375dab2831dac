// Divides a function that may lead to directives into steps, and gives those their hooks.
#pragma once

#include "frontend/device/functions.h"
#include "frontend/host_flow/flow_builder.h"
#include "frontend/host_flow/hooks.h"
#include "frontend/items.h"

namespace acctune::frontend {

/// What the functions of one translation unit share while they are summarised.
struct Unit {
  FlowBuilder& flow;
  DeviceFunctions& device;
  ir::Module& module;  ///< Gets the host loops.
  const Launches& launches;
  Hooks& hooks;
  std::set<const FunctionDecl*> holding_directives;  ///< In their own text.
  /// The definitions that hold a directive or call, at any remove, a function of the user's that is defined elsewhere.
  std::set<const FunctionDecl*> leading_to_directives;
  /// Those that an inner loop or a device may call, at any remove. A hook there would cost time.
  std::set<const FunctionDecl*> hot;
  std::vector<std::pair<Position, std::string>> host_loops;  ///< With their functions' names.

  /// Whether running the statement may reach a directive.
  bool may_reach_directive(const Stmt* stmt) const;
  /// Fills the three sets of functions.
  void classify(std::span<const FunctionDecl* const> functions);
};

host::Function summarise_function(Unit& unit, const FunctionDecl* function);

/// What happens before main.
host::Function summarise_start(Unit& unit, std::span<const VarDecl* const> globals);

}  // namespace acctune::frontend
