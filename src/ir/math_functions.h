#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "ir/expr.h"

namespace acctune::ir {

/// A call of a side-effect-free function of C's library that every device has, by its C name: "sqrtf", "pow",
/// "abs", "isnan", "cabs", "popcount". Arguments are converted as a prototype would convert them.
/// Gives nullopt for any other name or number of arguments. fmin and fmax become Op::Min and Op::Max.
std::optional<Expr> math_call(std::string_view name, std::span<const Expr> arguments);

/// Whether IEEE 754 fixes the result of the Op::Math function `name`, so that all devices give the same bits.
bool is_exact_math(std::string_view name);

}  // namespace acctune::ir
