// The C statements that carry a directive out, as text. They call include/acctune/abi.h.
#pragma once

#include "frontend/common/host_launch.h"
#include "ir/host_flow.h"
#include "ir/module.h"

namespace acctune::frontend {

/// A directive whose arguments are C expressions, with its number in the file.
struct DirectiveCall {
  const directive::Directive& directive;
  int number = 0;

  /// The name of a variable in the directive's code.
  std::string name(std::string_view role) const;
};

/// The declarations that the statements of a data construct or a declare directive need for the length of the region.
std::string data_declarations(const DirectiveCall& call, size_t items, size_t dimensions);
std::string begin_data(const DirectiveCall& call, const std::vector<HostItem>& items, const std::string& site);

/// Sets the directive's variable "done" if a device ran the region.
std::string launch_region(const DirectiveCall& call, const HostLaunch& launch, const std::string& site,
                          std::string_view function = "acctune_compute");
/// Adds to the directive's list "saved".
std::string save_private_data(const DirectiveCall& call, const HostLaunch& launch);

/// For enter data, exit data, update, wait, init, shutdown, set, and declare outside functions.
std::string executable(const DirectiveCall& call, const std::vector<HostItem>& items, const std::string& site);

/// The condition of the if and self clauses under which the device acts; empty if it always does.
std::string condition_of(const directive::Directive& directive);
/// A line of C that runs the statement under that condition.
std::string guarded(const directive::Directive& directive, const std::string& statement);

/// How many acctune_dimensions the items take.
size_t count_dimensions(const std::vector<HostItem>& items);

/// The definitions that tell the runtime of a file's host code. `switches` and `module` are C expressions.
std::string flow_definitions(const ir::host::Summary& summary, std::string_view switches, std::string_view module);

/// The definitions that tell the runtime of a file's IR and directives.
class ModuleText {
 public:
  /// Returns an expression for the new site.
  std::string add_site(const Position& position, std::string_view function);
  std::string definitions(const ir::Module& module) const;
  /// `globals` are the initialisers of acctune_globals.
  static std::string constructor(const std::vector<std::string>& globals);

 private:
  std::string sites_;
  int site_count_ = 0;
};

}  // namespace acctune::frontend
