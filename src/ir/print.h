#pragma once

#include <string>

#include "ir/module.h"

namespace acctune::ir {

/// The IR as indented, C-like text, for people and tests. It is not parsed back.
std::string to_string(const Module& module);
std::string to_string(const Region& region);
std::string to_string(const Procedure& code);
std::string to_string(const Expr& expr, const Procedure& code);

/// C's spelling of a unary or binary operator; "min" and "max" for those.
std::string_view to_string(Op op);

}  // namespace acctune::ir
