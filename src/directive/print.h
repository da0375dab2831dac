#pragma once

#include <string>
#include <string_view>

#include "directive/directive.h"

namespace acctune::directive {

std::string_view to_string(Kind kind);
std::string_view to_string(ClauseKind kind);
std::string_view to_string(Operator reduction, Dialect dialect);

/// The standard spelling, without the sentinel. Parsing it gives the same directive again.
std::string to_string(const Directive& directive, Dialect dialect);
std::string to_string(const Clause& clause, Dialect dialect);

}  // namespace acctune::directive
