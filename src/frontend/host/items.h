// What the host passes to the runtime, as C expressions that are valid where the directive stands.
#pragma once

#include "frontend/program.h"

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
  const Item* source = nullptr;  ///< Null if no clause names it.
  bool is_row = false;           ///< As in t[i][0:n]: `base` is not the address that the variable itself holds.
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

/// The entries of the construct's data clauses that make the runtime act.
std::vector<HostItem> host_items(const Program& program, const Construct& construct);
HostItem host_item(const Program& program, const Item& item, std::string action);
/// An object that no clause names.
HostItem implicit_item(std::string action, std::string name, std::string address, std::string bytes);

std::string address_text(const std::string& object);
/// The value of a pointer, or the address of an array, in `function`.
std::string pointer_text(const std::string& object, QualType type, const FunctionDecl* function);
std::string string_literal(std::string_view text);

/// The name of a variable in the code for a directive.
std::string local_name(std::string_view role, const Pragma& pragma);

}  // namespace acctune::frontend
