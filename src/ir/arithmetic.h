// Integer arithmetic as the devices do it, for constant folding and for evaluating expressions at launch.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/expr.h"

namespace acctune::ir {

/// `value` converted to an integer, Bool or pointer type, and extended to 64 bits again.
std::int64_t wrap(Type type, std::int64_t value);

/// A binary operation on operands of `type`. Gives nullopt where C leaves it undefined, such as division by zero.
std::optional<std::int64_t> apply(Op op, Type type, std::int64_t left, std::int64_t right);

/// Whether every value of one integer type is a value of another, wider one.
inline bool is_widening(Type from, Type to) {
  return is_integer(from) && is_integer(to) && size_of(to) > size_of(from) && (is_signed(to) || is_unsigned(from));
}

constexpr bool is_comparison(Op op) { return op >= Op::Equal && op <= Op::GreaterEqual; }
constexpr bool is_binary(Op op) { return op >= Op::Add && op <= Op::Or; }

}  // namespace acctune::ir
