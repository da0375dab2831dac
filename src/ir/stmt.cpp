#include "ir/stmt.h"

#include "ir/build.h"

namespace acctune::ir {

Expr trip_count(const Loop& loop) {
  const bool rises = loop.comparison == Op::Less || loop.comparison == Op::LessEqual;
  const bool inclusive = loop.comparison == Op::LessEqual || loop.comparison == Op::GreaterEqual;
  const Expr start = cast(Type::Int64, cast(loop.limit->type, loop.start));
  const Expr limit = cast(Type::Int64, loop.limit);
  const Expr step = rises ? cast(Type::Int64, loop.step) : unary(Op::Negate, cast(Type::Int64, loop.step));
  const Expr distance = rises ? limit - start : start - limit;
  Expr trips = (distance + step - (inclusive ? 0 : 1)) / step;
  // Compared with a size_t, a negative start is beyond any limit.
  if (!rises || loop.limit->type != Type::UInt64 || !is_signed(loop.start->type)) return trips;
  return select(binary(Op::Less, loop.start, constant(loop.start->type, 0)), constant(Type::Int64, 0), trips);
}

}  // namespace acctune::ir
