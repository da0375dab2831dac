#include "codegen/lowering/walk.h"

#include <numeric>

#include "codegen/overhang.h"
#include "support/units.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;

Expr like(const Expr& other, std::int64_t value) { return ir::constant(other->type, value); }

}  // namespace

void Walk::overhang_by(int allowed) {
  const auto count = ir::as_integer(total);
  const auto past_end = [&] {
    return count ? round_up<std::int64_t>(*count + shift, unbroken) - *count - shift : unbroken - 1;
  };
  unbroken = allowed > 0 ? std::gcd(width, kOverhangingRun) : 1;
  while (shift % unbroken > allowed || past_end() > allowed) unbroken /= 2;
}

Expr Walk::distance_to(const Expr& item) const { return width == items ? item : item / width * stride + item % width; }

Expr Walk::tiles() const { return at_least_one((wide_total + (shift + axis->tile() - 1)) / axis->tile()); }

Expr Walk::is_whole() const {
  if (shift == 0 && ir::as_integer(total).value_or(1) % axis->tile() == 0 && total.is(Op::Constant)) return truth(true);
  const Expr start = first - ir::cast(first->type, offset);
  return both(shift > 0 ? is_not_negative(start) : truth(true), is_less(start + (axis->tile() - 1), total));
}

bool Walk::is_mostly_edge() const {
  constexpr std::int64_t kFewTiles = 8;
  return unbroken > 1 && ir::as_integer(tiles()).value_or(INT64_MAX) <= kFewTiles && !is_whole().is(Op::Constant);
}

Expr Walk::takes_part() const {
  if (shift == 0)
    return is_whole().is(Op::Constant) && ir::as_integer(total) != 0 ? truth(true) : is_less(first, total);
  return both(items == 1 ? is_not_negative(first) : is_less(like(total, 0), total), is_less(first, total));
}

bool Walk::may_pass_end(int distance) const {
  const auto count = ir::as_integer(total);
  if (distance == 0 || !count) return distance > 0;
  const std::int64_t last_tile = round_up<std::int64_t>(*count + shift, axis->tile()) - axis->tile() - shift;
  return last_tile + std::int64_t{axis->threads() - 1} * width + distance >= *count;
}

Expr Walk::exists(int distance) const {
  const Expr number = first + distance;
  return both(distance < shift && items > 1 ? is_not_negative(number) : truth(true),
              may_pass_end(distance) ? is_less(number, total) : truth(true));
}

Expr Walk::nearest(int distance) const {
  const int within = distance % unbroken;
  Expr start = first + (distance - within);
  if (distance - within + unbroken <= shift && items > 1)
    start = ir::binary(Op::Max, start, like(start, -(shift % unbroken)));
  if (may_pass_end(distance - within))
    start = ir::binary(Op::Min, start, (total + (shift - 1)) / unbroken * unbroken - shift);
  return start + within;
}

}  // namespace acctune::codegen
