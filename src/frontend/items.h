// The items of C and C++ data clauses, as expressions that are valid where the directive stands.
#pragma once

#include "frontend/common/runtime_calls.h"
#include "frontend/program.h"

namespace acctune::frontend {

using Launches = std::map<const Construct*, HostLaunch>;

/// The entries of the construct's data clauses that make the runtime act.
std::vector<HostItem> host_items(const Program& program, const Construct& construct);
HostItem host_item(const Program& program, const Item& item, std::string action);

std::string address_text(const std::string& object);
/// The value of a pointer, or the address of an array, in `function`.
std::string pointer_text(const std::string& object, QualType type, const FunctionDecl* function);

inline DirectiveCall call_of(const Pragma& pragma) { return {pragma.directive, pragma.number}; }
inline std::string local_name(std::string_view role, const Pragma& pragma) { return call_of(pragma).name(role); }

}  // namespace acctune::frontend
