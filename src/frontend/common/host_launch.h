// What the host passes to the runtime, as C expressions.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "directive/directive.h"

namespace acctune::frontend {

constexpr const char* kNull = "ACCTUNE_NULL";

struct HostDimension {
  std::string lower;
  std::string length;
  std::string stride;
  bool is_indirect = false;
};

/// An acctune_item.
struct HostItem {
  std::string action;              ///< As abi.h names it, without ACCTUNE_.
  std::vector<std::string> flags;  ///< Likewise.
  std::string name;
  std::string base;
  std::string pointer = kNull;
  std::string element_bytes;
  std::vector<HostDimension> dimensions;
  const directive::Variable* source = nullptr;  ///< Null if no clause names it.
  std::vector<HostDimension> bounds;            ///< With the flag HAS_BOUNDS.
  bool is_row = false;  ///< As in t[i][0:n]: `base` is not the address that the variable itself holds.
};

/// An acctune_argument.
struct HostArgument {
  std::string address;
  int item = -1;
  std::string inside = kNull;
  bool must_be_present = false;
  bool is_computed = false;  ///< `address` is an integer expression, whose value is passed as a long.
};

/// What one instance of a compute construct passes.
struct HostLaunch {
  int region = 0;
  std::vector<HostItem> items;
  std::vector<HostArgument> arguments;
  std::vector<HostItem> saved;  ///< Private data that the original statements would overwrite.
};

/// The item of a clause's variable, with the flags that the directive asks for. Its data is still to be filled in.
HostItem named_item(const directive::Directive& directive, const directive::Clause& clause,
                    const directive::Variable& variable, std::string action);
/// An object that no clause names.
HostItem implicit_item(std::string action, std::string name, std::string address, std::string bytes);

/// Empty for the clauses that move nothing.
std::string action_of(directive::ClauseKind clause);
/// Whether the clause decides how a region inside its construct finds the variable.
bool says_where_data_is(directive::ClauseKind clause);

std::string string_literal(std::string_view text);

}  // namespace acctune::frontend
