#include <algorithm>

#include <fmt/format.h>

#include "frontend/fortran/device/lowering.h"
#include "ir/math_functions.h"
#include "ir/walk.h"

namespace acctune::frontend::fortran {
namespace {

/// Up to this constant exponent, a power is a chain of products.
constexpr std::int64_t kLongestChain = 64;

ir::Op operation_of(Op op) {
  static const std::map<Op, ir::Op> operations = {{Op::Add, ir::Op::Add},
                                                  {Op::Subtract, ir::Op::Subtract},
                                                  {Op::Multiply, ir::Op::Multiply},
                                                  {Op::Divide, ir::Op::Divide},
                                                  {Op::Min, ir::Op::Min},
                                                  {Op::Max, ir::Op::Max},
                                                  {Op::Less, ir::Op::Less},
                                                  {Op::LessEqual, ir::Op::LessEqual},
                                                  {Op::Equal, ir::Op::Equal},
                                                  {Op::NotEqual, ir::Op::NotEqual},
                                                  {Op::GreaterEqual, ir::Op::GreaterEqual},
                                                  {Op::Greater, ir::Op::Greater},
                                                  {Op::And, ir::Op::And},
                                                  {Op::Or, ir::Op::Or},
                                                  {Op::Equivalent, ir::Op::Equal},
                                                  {Op::NotEquivalent, ir::Op::NotEqual},
                                                  {Op::MakeComplex, ir::Op::MakeComplex}};
  return operations.at(op);
}

ir::Expr constant_power(Lowering& lowering, const ir::Expr& base, std::int64_t exponent) {
  if (exponent == 0) return ir::constant(base->type, 1);
  if (exponent == 1) return base;
  if (exponent % 2 == 1) return constant_power(lowering, base, exponent - 1) * base;
  const ir::Expr root = lowering.named(constant_power(lowering, base, exponent / 2));
  return root * root;
}

ir::Expr power_by_squaring(CodeBuilder& builder, const ir::Expr& base, const ir::Expr& exponent) {
  const ir::Expr product = builder.declare({.type = base->type});
  const ir::Expr square = builder.declare({.type = base->type});
  const ir::Expr rest = builder.declare({.type = exponent->type});
  const ir::Expr zero = ir::constant(exponent->type, 0);
  builder.assign(product, ir::constant(base->type, 1));
  builder.assign(square, base);
  builder.assign(rest, exponent);
  const auto is_not_zero = [&](const ir::Expr& number) { return ir::binary(ir::Op::NotEqual, number, zero); };
  builder.emit(ir::While{is_not_zero(rest), builder.collect([&] {
                           builder.assign(product, ir::select(is_not_zero(rest % 2), product * square, product));
                           builder.assign(rest, rest / 2);
                           builder.assign(square, ir::select(is_not_zero(rest), square * square, square));
                         })});
  return product;
}

ir::Expr power(Lowering& lowering, ir::Expr base, ir::Expr exponent) {
  if (!ir::is_integer(exponent->type)) {
    const bool is_square = exponent.is(ir::Op::Constant) && exponent->real == 2;
    return is_square ? constant_power(lowering, lowering.named(base), 2) : lowering.math("pow", {base, exponent});
  }
  base = lowering.named(base);
  exponent = lowering.named(exponent);
  const std::optional<std::int64_t> known = ir::as_integer(exponent);
  const ir::Expr product = known && std::abs(*known) <= kLongestChain
                               ? constant_power(lowering, base, std::abs(*known))
                               : power_by_squaring(lowering.builder, base, exponent);
  const ir::Expr one = ir::constant(base->type, 1);
  const ir::Expr is_negative = ir::binary(ir::Op::Less, exponent, ir::constant(exponent->type, 0));
  if (ir::is_floating(base->type)) return ir::select(is_negative, one / product, product);
  const ir::Expr is_unit =
      ir::binary(ir::Op::Equal, ir::binary(ir::Op::Max, base, ir::unary(ir::Op::Negate, base)), one);
  return ir::select(ir::binary(ir::Op::And, is_negative, ir::unary(ir::Op::Not, is_unit)), one - one, product);
}

/// Programs count on `i <= n .and. a(i) > 0` stopping early, though the standard does not promise it.
Object short_circuit(Lowering& lowering, const Expr& expr) {
  CodeBuilder& builder = lowering.builder;
  const ir::Expr left = lowering.value(expr[0]);
  ir::Expr right;
  ir::Block effects = builder.collect([&] { right = lowering.value(expr[1]); });
  if (effects.empty()) return Object::of(expr.type, ir::binary(operation_of(expr.op), left, right));
  const ir::Expr result = builder.declare({.type = ir::Type::Bool});
  builder.assign(result, left);
  lowering.when(expr.op == Op::And ? result : ir::unary(ir::Op::Not, result), [&] {
    builder.append(std::move(effects));
    builder.assign(result, right);
  });
  return Object::of(expr.type, result);
}

/// One subscript of a section: a scalar, a triplet, or an array.
struct Selection {
  ir::Expr first;
  ir::Expr step;  ///< Absent unless it is a triplet.
  ir::Expr extent;
  std::optional<Object> vector;
};

Selection selection_of(Lowering& lowering, const Expr& subscript, const Dimension& dimension) {
  if (subscript.op != Op::Triplet) {
    const Object given = lowering.evaluate(subscript);
    if (given.rank() == 0) return {.first = int64(lowering.read(given))};
    return {.extent = given.dimensions[0].extent, .vector = given};
  }
  const ir::Expr first = subscript[0] ? lowering.index(subscript[0]) : dimension.lower;
  const ir::Expr step = lowering.index(subscript[2]);
  if (!subscript[0] && !subscript[1] && ir::as_integer(step) == 1) return {first, step, dimension.extent};
  const ir::Expr last = subscript[1] ? lowering.index(subscript[1]) : dimension.lower + dimension.extent - 1;
  return {first, step, at_least_zero(steps_between(first, last, step))};
}

/// The indices in the array of an element of its section.
Indices select_element(Lowering& lowering, const Object& array, const std::vector<Selection>& selections,
                       const Indices& indices) {
  Indices own;
  auto next = indices.begin();
  for (const auto& [first, step, extent, vector] : selections) {
    const ir::Expr& lower = array.dimensions[own.size()].lower;
    if (vector) {
      own.push_back(int64(lowering.read(vector->element({*next++}))) - lower);
    } else {
      const ir::Expr start = first == lower ? int64(0) : first - lower;
      own.push_back(step ? start + int64(*next++) * step : start);
    }
  }
  return own;
}

Object section(Lowering& lowering, const Object& array, const std::vector<Selection>& selections) {
  std::vector<ir::Expr> extents;
  for (const Selection& selection : selections)
    if (selection.extent) extents.push_back(selection.extent);
  Object made = Object::computed(array.type, extents, [array, selections, &lowering](const Indices& indices) {
    return array.element(select_element(lowering, array, selections, indices));
  });
  made.length = array.length;
  auto own = made.dimensions.begin();
  for (size_t index = 0; index < selections.size(); ++index) {
    if (selections[index].step) own->most = array.limit(index);
    if (selections[index].extent) ++own;
  }
  const auto has_vector = [](const Selection& selection) { return selection.vector.has_value(); };
  if (array.kind != Object::Kind::Memory || std::ranges::any_of(selections, has_vector)) return made;
  made.kind = Object::Kind::Memory;
  made.expr = made.at(Indices(extents.size(), int64(0))).expr;
  auto dimension = made.dimensions.begin();
  for (size_t index = 0; index < selections.size(); ++index)
    if (selections[index].step) dimension++->stride = array.dimensions[index].stride * selections[index].step;
  return made;
}

Object subscripted(Lowering& lowering, const Expr& expr) {
  // In a(:)%b(1), the subscripts belong to each element's own component.
  if (expr[0].op == Op::Component && expr[0][0].rank > 0) {
    Indices subscripts;
    for (const Expr& subscript : std::span(expr.operands).subspan(1)) subscripts.push_back(lowering.index(subscript));
    return Lowering::elementwise(expr.type, {lowering.evaluate(expr[0][0])},
                                 [subscripts, &expr, &lowering](const std::vector<Object>& records) {
                                   return lowering.component(records[0], *expr[0].symbol).subscripted(subscripts);
                                 });
  }
  const Object array = lowering.evaluate(expr[0]);
  if (array.rank() + 1 != std::ssize(expr.operands)) lowering.refuse("this array");
  std::vector<Selection> selections;
  Indices subscripts;
  for (const Dimension& dimension : array.dimensions) {
    selections.push_back(selection_of(lowering, expr[selections.size() + 1], dimension));
    subscripts.push_back(selections.back().first);
  }
  return expr.rank == 0 ? array.subscripted(subscripts) : section(lowering, array, selections);
}

Object substring(Lowering& lowering, const Expr& expr) {
  const Object whole = lowering.evaluate(expr[0]);
  const ir::Expr first = expr[1] ? lowering.index(expr[1]) : int64(1);
  const ir::Expr last = expr[2] ? lowering.index(expr[2]) : whole.length;
  const ir::Expr length = first == last ? int64(1) : at_least_zero(last - first + 1);
  Object made = Lowering::elementwise(expr.type, {whole}, [=](const std::vector<Object>& strings) {
    Object part = Object::in_memory(strings[0].type, advance(strings[0].expr, first - 1));
    part.length = length;
    return part;
  });
  made.length = length;
  return made;
}

Object unary(Lowering& lowering, const Expr& expr, const Object& operand) {
  const bool is_part = expr.op == Op::RealPart || expr.op == Op::ImaginaryPart;
  if (is_part && operand.kind == Object::Kind::Memory)
    return Object::in_memory(expr.type, ir::member(operand.expr, expr.op == Op::RealPart ? 0 : expr.type.kind));
  if (expr.op == Op::Parentheses && storage_type(expr.type) == ir::Type::Void) return lowering.materialise(operand);
  const ir::Expr value = lowering.read(operand);
  lowering.scalar_type(expr.type);
  switch (expr.op) {
    case Op::RealPart: return Object::of(expr.type, ir::unary(ir::Op::RealPart, value));
    case Op::ImaginaryPart: return Object::of(expr.type, ir::unary(ir::Op::ImaginaryPart, value));
    case Op::Negate: return Object::of(expr.type, ir::unary(ir::Op::Negate, value));
    case Op::Not: return Object::of(expr.type, ir::unary(ir::Op::Not, value));
    default: return Object::of(expr.type, ir::cast(value_type(expr.type), value));
  }
}

Object binary(Lowering& lowering, const Expr& expr, const Object& left, const Object& right) {
  if (left.type.category != Category::Character)
    return Object::of(expr.type, lowering.arithmetic(expr.op, lowering.read(left), lowering.read(right)));
  if (expr.op == Op::Concatenate) return lowering.concatenate(left, right);
  if (expr.type.category != Category::Logical) lowering.refuse("'min' or 'max' of strings");
  const ir::Expr order = lowering.compare_strings(left, right);
  return Object::of(expr.type, ir::binary(operation_of(expr.op), order, ir::constant(order->type, 0)));
}

Object literal(const Lowering& lowering, const Expr& expr) {
  if (expr.type.category == Category::Character) {
    Object made = Object::in_memory(expr.type, ir::string_constant(expr.text));
    made.length = int64(std::ssize(expr.text));
    return made;
  }
  const ir::Type type = lowering.scalar_type(expr.type);
  return Object::of(expr.type,
                    ir::is_real(type) ? ir::real_constant(type, expr.real) : ir::constant(type, expr.integer));
}

}  // namespace

Object Lowering::evaluate(const Expr& expr) {
  if (atomic_target && is_same(expr, *atomic_target->first)) return atomic_target->second;
  if (const auto found = settled.find(&expr); found != settled.end()) return found->second;
  if (const Path path = path_of(expr); !path.empty()) return variable(path);
  switch (expr.op) {
    case Op::Unsupported: refuse(expr.text.ends_with("of this kind") ? to_string(expr.type) : expr.text);
    case Op::Constant: return literal(*this, expr);
    case Op::Null: return Object::in_memory(expr.type, null_pointer());
    case Op::Component: return component(evaluate(expr[0]), *expr.symbol);
    case Op::Subscripted: return subscripted(*this, expr);
    case Op::Substring: return substring(*this, expr);
    case Op::LowerBound: return Object::of(kIndex, evaluate(expr[0]).dimensions.at(expr.integer).lower);
    case Op::Extent: return Object::of(kIndex, evaluate(expr[0]).dimensions.at(expr.integer).extent);
    case Op::Length: return Object::of(kIndex, evaluate(expr[0]).length);
    case Op::Intrinsic: return is_transformation(expr) ? transformation(*this, expr) : intrinsic(*this, expr);
    case Op::Call: return call(expr);
    case Op::Array: return array_constructor(expr);
    case Op::Structure: return structure(expr);
    case Op::ImpliedIndex: return Object::of(kIndex, implied_indices.at(expr.text));
    default: break;
  }
  if ((expr.op == Op::And || expr.op == Op::Or) && expr.rank == 0) return short_circuit(*this, expr);
  std::vector<Object> operands;
  operands.reserve(expr.operands.size());
  for (const Expr& operand : expr.operands) operands.push_back(evaluate(operand));
  return elementwise(expr.type, std::move(operands), [this, &expr](const std::vector<Object>& scalars) {
    return scalars.size() == 1 ? unary(*this, expr, scalars[0]) : binary(*this, expr, scalars.at(0), scalars.at(1));
  });
}

Object Lowering::elementwise(const Type& type, std::vector<Object> operands,
                             std::function<Object(const std::vector<Object>&)> function) {
  const auto array = std::ranges::find_if(operands, [](const Object& operand) { return operand.rank() > 0; });
  if (array == operands.end()) return function(operands);
  const std::vector<ir::Expr> extents = array->extents();
  const std::vector<Dimension> dimensions = array->dimensions;
  Object made =
      Object::computed(type, extents, [all = std::move(operands), apply = std::move(function)](const Indices& indices) {
        std::vector<Object> scalars;
        scalars.reserve(all.size());
        for (const Object& operand : all) scalars.push_back(operand.element(indices));
        return apply(scalars);
      });
  for (size_t index = 0; index < dimensions.size(); ++index) made.dimensions[index].most = dimensions[index].most;
  return made;
}

ir::Expr Lowering::arithmetic(Op op, const ir::Expr& left, const ir::Expr& right) {
  return op == Op::Power ? power(*this, left, right) : ir::binary(operation_of(op), left, right);
}

ir::Expr Lowering::math(const std::string& name, const std::vector<ir::Expr>& arguments) const {
  // The type is that of the first real argument, which in jn and yn is the second.
  const ir::Type type = (ir::is_floating(arguments[0]->type) ? arguments[0] : arguments.back())->type;
  const std::string spelling =
      fmt::format("{}{}{}", ir::is_complex(type) ? "c" : "", name, ir::part_type(type) == ir::Type::Float32 ? "f" : "");
  const std::optional<ir::Expr> result = ir::math_call(spelling, arguments);
  if (!result) refuse(fmt::format("'{}' of a complex number", name));
  return *result;
}

ir::Expr Lowering::named(const ir::Expr& value) {
  // Integer arithmetic stays in sight, since analysis and the host can then evaluate it.
  const bool is_cheap =
      value.is(ir::Op::Variable) ||
      (ir::is_integer(value->type) && !ir::contains(value, ir::Op::Load) && !ir::contains(value, ir::Op::Math));
  return is_cheap || atomic_target ? value : builder.snapshot(value);
}

}  // namespace acctune::frontend::fortran
