#include "frontend/device/builder.h"

namespace acctune::frontend {
namespace {

using ir::Op;

ir::Expr shift(Op direction, const ir::Expr& value, int count) {
  return ir::binary(direction, value, ir::constant(ir::Type::Int32, count));
}

}  // namespace

ir::Expr Builder::read(const Place& place) const {
  if (place.kind == Place::Kind::Choice) return ir::select(place.expr, read(place.choices[0]), read(place.choices[1]));
  if (place.kind != Place::Kind::Memory) return place.expr;
  const Position& where = place.expr->position.line > 0 ? place.expr->position : position;
  if (place.bits == 0) return ir::at(where, ir::load(place.type, place.expr));
  const ir::Expr unit = ir::load(place.type == ir::Type::Bool ? ir::Type::UInt8 : place.type, place.expr);
  const ir::Expr at_top = shift(Op::ShiftLeft, ir::cast(ir::Type::UInt64, unit), 64 - place.first_bit - place.bits);
  return ir::cast(place.type,
                  shift(Op::ShiftRight, ir::is_signed(place.type) ? int64(at_top) : at_top, 64 - place.bits));
}

void Builder::write(const Place& place, const ir::Expr& value) {
  if (place.kind == Place::Kind::Variable) {
    assign(place.expr, value);
  } else if (place.kind == Place::Kind::Choice) {
    emit(ir::If{place.expr, collect([&] { write(place.choices[0], value); }),
                collect([&] { write(place.choices[1], value); })});
  } else if (place.bits == 0) {
    emit(ir::Store{address(place), ir::cast(place.type, value)});
  } else {
    const ir::Type unit = place.type == ir::Type::Bool ? ir::Type::UInt8 : place.type;
    const auto wide = [](const ir::Expr& narrow) { return ir::cast(ir::Type::UInt64, narrow); };
    const ir::Expr mask = wide(int64(static_cast<std::int64_t>(~0ULL >> (64 - place.bits) << place.first_bit)));
    const ir::Expr others = ir::binary(Op::BitAnd, wide(ir::load(unit, place.expr)), ir::unary(Op::Complement, mask));
    const ir::Expr field = ir::binary(Op::BitAnd, shift(Op::ShiftLeft, wide(value), place.first_bit), mask);
    emit(ir::Store{place.expr, ir::cast(unit, ir::binary(Op::BitOr, others, field))});
  }
}

ir::Expr Builder::address(const Place& place) {
  switch (place.kind) {
    case Place::Kind::Value: return spill(place.expr);
    case Place::Kind::Variable: addressed_.insert(place.owner); return null_pointer();
    case Place::Kind::Memory: return place.expr;
    case Place::Kind::Choice: break;
  }
  const ir::Expr first = address(place.choices[0]);
  return ir::select(place.expr, first, address(place.choices[1]));
}

Place Builder::adopt(const ir::Expr& variable, const DataPath& owner) {
  if (!is_addressed(owner)) return Place::in(variable, owner);
  return Place::at(spill(variable, to_string(owner)), variable->type);
}

}  // namespace acctune::frontend
