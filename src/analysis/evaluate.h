// Integer expressions that the host can work out before a launch.
#pragma once

#include <functional>
#include <optional>

#include "ir/walk.h"

namespace acctune::analysis {

/// The value of an integer variable at a launch, if it is known.
using LaunchValues = std::function<std::optional<std::int64_t>(ir::VariableId)>;

/// Whether `expr` is integer arithmetic on constants and `known` variables alone.
bool is_evaluable(const ir::Expr& expr, const ir::VariableSet& known);

/// Gives nullopt if `expr` is not evaluable or is undefined, as a division by zero is.
std::optional<std::int64_t> evaluate(const ir::Expr& expr, const LaunchValues& values);

}  // namespace acctune::analysis
