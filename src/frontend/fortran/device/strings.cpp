// Character strings, which Fortran pads with blanks.
#include "frontend/fortran/device/lowering.h"

namespace acctune::frontend::fortran {
namespace {

ir::Expr place_of(const Object& string, const ir::Expr& index) { return ir::element(string.expr, {index, int64(1)}); }

ir::Expr letter_of(const Object& string, const ir::Expr& index) {
  return ir::select(ir::binary(ir::Op::Less, index, string.length), ir::load(ir::Type::UInt8, place_of(string, index)),
                    ir::constant(ir::Type::UInt8, ' '));
}

}  // namespace

void Lowering::assign_string(const Object& target, const Object& source) {
  for_each({target.length},
           [&](const Indices& at) { builder.emit(ir::Store{place_of(target, at[0]), letter_of(source, at[0])}); });
}

ir::Expr Lowering::compare_strings(const Object& left, const Object& right) {
  ir::Expr order = builder.declare({.type = ir::Type::Int32});
  const ir::Expr zero = ir::constant(ir::Type::Int32, 0);
  builder.assign(order, zero);
  for_each({ir::binary(ir::Op::Max, left.length, right.length)}, [&](const Indices& at) {
    builder.assign(order,
                   ir::cast(order->type, letter_of(left, at[0])) - ir::cast(order->type, letter_of(right, at[0])));
    when(ir::binary(ir::Op::NotEqual, order, zero), [&] { builder.emit(ir::Break{}); });
  });
  return order;
}

Object Lowering::concatenate(const Object& left, const Object& right) {
  Object joined = allocate("", {.type = left.type, .length = left.length + right.length});
  builder.emit(ir::Copy{joined.expr, left.expr, left.length});
  builder.emit(ir::Copy{advance(joined.expr, left.length), right.expr, right.length});
  return joined;
}

}  // namespace acctune::frontend::fortran
