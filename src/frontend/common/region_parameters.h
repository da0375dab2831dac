// A region's parameters with the host's arguments for them, and the data attributes that no clause gives.
#pragma once

#include <map>

#include "frontend/common/code_builder.h"
#include "frontend/common/host_launch.h"
#include "support/error.h"

namespace acctune::frontend {

/// What decides how a region gets a scalar that it does not make private.
struct ScalarUse {
  bool is_in_clause = false;  ///< A visible data clause names it, or a reduction whose result is for the host.
  bool is_member = false;
  bool is_in_kernels = false;
  bool is_changed = false;
  bool may_be_present = false;  ///< Code elsewhere could have put it on the device.
};

/// Whether the scalar is shared with the host, and not firstprivate: section 2.6.2 of the specification.
bool is_shared(const ScalarUse& use);

class RegionParameters {
 public:
  std::vector<ir::Parameter> parameters;
  HostLaunch launch;
  std::vector<Diagnostic> notes;
  ir::Block prologue;

 protected:
  RegionParameters(CodeBuilder& code, const Position& directive) : code_(code), directive_(directive) {}

  /// A parameter, or the one that was made for the same argument before.
  ir::Expr pass(ir::Variable variable, ir::Passing passing, HostArgument argument, bool live_after = true);
  int add_item(HostItem item);
  /// Adds an item that no clause names, and a note that says so. A constant is not copied back.
  int imply(HostItem item, bool is_constant);
  /// The item that holds the data of a variable in the construct's own clauses, or -1.
  int item_of(const directive::Variable& variable) const;
  /// For a firstprivate scalar that the region assigns and the host then reads.
  Diagnostic unseen_assignment(const std::string& name) const;

 private:
  CodeBuilder& code_;
  Position directive_;
  std::map<std::pair<ir::Passing, std::string>, ir::Expr> passed_;
};

}  // namespace acctune::frontend
