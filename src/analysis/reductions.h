#pragma once

#include <optional>

#include "ir/stmt.h"

namespace acctune::analysis {

/// The operator, if all that the code does with the scalar is to combine values into it with that one operator.
std::optional<ir::Reducer> find_reduction(const ir::Block& block, ir::VariableId variable);
std::optional<ir::Reducer> find_reduction(const ir::Loop& loop, ir::VariableId variable);

/// The value that leaves any other unchanged.
ir::Expr identity_of(ir::Reducer reducer, ir::Type type);

ir::Expr combine(ir::Reducer reducer, const ir::Expr& left, const ir::Expr& right);

/// Whether the result depends on the order in which values are combined.
constexpr bool rounds_by_order(ir::Reducer reducer, ir::Type type) {
  return ir::is_floating(type) && (reducer == ir::Reducer::Add || reducer == ir::Reducer::Multiply);
}

}  // namespace acctune::analysis
