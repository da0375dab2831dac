#include "frontend/device/builder.h"

#include "ir/walk.h"

namespace acctune::frontend {
namespace {

using ir::Op;

/// C lets a jump pass a declaration, but the languages that kernels are written in do not.
void declare_before_jumps(ir::Block& block) {
  if (!ir::any_stmt(block, [](const ir::Stmt& stmt) { return stmt.is<ir::Label>(); })) return;
  auto first_other = block.begin();
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    const auto* declare = stmt->as<ir::Declare>();
    if (declare != nullptr && (!declare->bytes || declare->bytes.is(Op::Constant)))
      std::rotate(first_other++, stmt, stmt + 1);
  }
}

ir::Expr shift(Op direction, const ir::Expr& value, int count) {
  return ir::binary(direction, value, ir::constant(ir::Type::Int32, count));
}

}  // namespace

void Builder::append(ir::Block block) { std::ranges::move(block, std::back_inserter(block_)); }

ir::Block Builder::collect(llvm::function_ref<void()> work) {
  ir::Block outer = std::exchange(block_, {});
  const Position outer_position = position;
  work();
  position = outer_position;
  return std::exchange(block_, std::move(outer));
}

ir::Procedure Builder::finish(ir::Block prologue) && {
  code_.body = std::move(prologue);
  std::ranges::move(block_, std::back_inserter(code_.body));
  ir::edit_blocks(code_.body, declare_before_jumps);
  return std::move(code_);
}

ir::Expr Builder::declare(ir::Variable variable) {
  ir::Expr added = add(std::move(variable));
  emit(ir::Declare{added->variable});
  return added;
}

ir::Expr Builder::storage(ir::Variable variable, const ir::Expr& bytes, int alignment) {
  variable.type = ir::Type::Pointer;
  ir::Expr added = add(std::move(variable));
  emit(ir::Declare{added->variable, bytes, alignment});
  return added;
}

ir::Expr Builder::snapshot(const ir::Expr& value) {
  if (value.is(Op::Constant)) return value;
  ir::Expr copy = declare({.type = value->type});
  assign(copy, value);
  return copy;
}

void Builder::assign(const ir::Expr& variable, const ir::Expr& value) {
  emit(ir::Assign{variable->variable, ir::cast(variable->type, value)});
}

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

ir::Expr Builder::spill(const ir::Expr& value, const std::string& name) {
  const int bytes = ir::size_of(value->type);
  ir::Expr cell = storage({.name = name, .element = value->type}, int64(bytes), bytes);
  emit(ir::Store{cell, value});
  return cell;
}

Place Builder::adopt(const ir::Expr& variable, const DataPath& owner) {
  if (!is_addressed(owner)) return Place::in(variable, owner);
  return Place::at(spill(variable, to_string(owner)), variable->type);
}

ir::Expr advance(const ir::Expr& address, const ir::Expr& bytes) {
  if (const auto known = ir::as_integer(bytes)) return *known == 0 ? address : ir::member(address, *known);
  return ir::element(address, {bytes, int64(1)});
}

}  // namespace acctune::frontend
