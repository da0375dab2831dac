#include "ir/build.h"

#include <fmt/core.h>

#include "ir/arithmetic.h"
#include "support/error.h"

namespace acctune::ir {
namespace {

void require(bool holds, std::string_view what, Type first, Type second = Type::Void) {
  if (!holds) throw InternalError(fmt::format("ill-typed {}: {}, {}", what, to_string(first), to_string(second)));
}

Expr make(Op op, Type type, std::vector<Expr> operands) {
  return Expr(Node{.op = op, .type = type, .operands = std::move(operands)});
}

Node address_node(const Expr& base) {
  require(base->type == Type::Pointer, "address", base->type);
  return base.is(Op::Address) ? *base : Node{.op = Op::Address, .type = Type::Pointer, .operands = {base}};
}

Type result_type(Op op, Type left, Type right) {
  const bool shift = op == Op::ShiftLeft || op == Op::ShiftRight;
  require(shift ? is_integer(left) && is_integer(right) : left == right, "operands", left, right);
  if (is_comparison(op)) return Type::Bool;
  if (op == Op::MakeComplex) {
    require(is_real(left), "complex number", left);
    return left == Type::Float32 ? Type::ComplexFloat32 : Type::ComplexFloat64;
  }
  require(is_binary(op) && left != Type::Pointer && ((op != Op::And && op != Op::Or) || left == Type::Bool),
          "operation", left, right);
  return left;
}

/// Identities of integers and truth values with a constant on the right.
Expr simplify(Op op, const Expr& left, std::int64_t right) {
  const Type type = left->type;
  switch (op) {
    case Op::Add:
    case Op::Subtract: {
      if (right == 0) return left;
      const bool is_offset = (left.is(Op::Add) || left.is(Op::Subtract)) && left[1].is(Op::Constant);
      if (!is_offset || !is_signed(type)) return {};
      const std::int64_t inner = *apply(left->op, type, 0, left[1]->integer);
      const std::int64_t total = *apply(op, type, inner, right);
      const std::int64_t negated = *apply(Op::Subtract, type, 0, total);
      return negated > 0 ? left[0] - negated : left[0] + total;
    }
    case Op::Multiply:
      if (right == 0) return constant(type, 0);
      return right == 1 ? left : Expr();
    case Op::Divide: return right == 1 ? left : Expr();
    case Op::Remainder: return right == 1 ? constant(type, 0) : Expr();
    case Op::And: return right != 0 ? left : constant(type, 0);
    case Op::Or: return right != 0 ? constant(type, 1) : left;
    default: return {};
  }
}

Expr fold(Op op, Type type, const Expr& left, const Expr& right) {
  const auto first = as_integer(left);
  const auto second = as_integer(right);
  if (first && second) {
    const auto value = apply(op, left->type, *first, *second);
    return value ? constant(type, *value) : Expr();
  }
  if (second) return simplify(op, left, *second);
  const bool commutes = op == Op::Add || op == Op::Multiply || op == Op::And || op == Op::Or;
  return first && commutes ? simplify(op, right, *first) : Expr();
}

}  // namespace

Expr constant(Type type, std::int64_t value) {
  if (is_floating(type)) {
    return real_constant(type,
                         part_type(type) == Type::Float32 ? static_cast<float>(value) : static_cast<double>(value));
  }
  require(type != Type::Void, "constant", type);
  return Expr(Node{.op = Op::Constant, .type = type, .integer = wrap(type, value)});
}

Expr real_constant(Type type, double value) {
  if (is_complex(type)) return cast(type, real_constant(part_type(type), value));
  require(is_real(type), "constant", type);
  return Expr(
      Node{.op = Op::Constant, .type = type, .real = type == Type::Float32 ? static_cast<float>(value) : value});
}

Expr string_constant(std::string text) {
  return Expr(Node{.op = Op::String, .type = Type::Pointer, .name = std::move(text)});
}

Expr variable(VariableId id, Type type) { return Expr(Node{.op = Op::Variable, .type = type, .variable = id}); }

Expr global(std::string symbol) {
  return Expr(Node{.op = Op::Global, .type = Type::Pointer, .name = std::move(symbol)});
}

Expr element(const Expr& base, const Subscript& subscript) {
  const Expr index = subscript.index->type == Type::Bool ? cast(Type::Int32, subscript.index) : subscript.index;
  require(is_integer(index->type) && is_integer(subscript.stride->type), "subscript", index->type,
          subscript.stride->type);
  Node node = address_node(base);
  node.operands.push_back(index);
  node.operands.push_back(subscript.stride);
  node.operands.push_back(subscript.extent ? subscript.extent : constant(Type::Int64, 0));
  return Expr(std::move(node));
}

Expr member(const Expr& base, std::int64_t offset, const std::string& name) {
  Node node = address_node(base);
  node.integer += offset;
  node.name += node.name.empty() || name.empty() ? name : '.' + name;
  return Expr(std::move(node));
}

Expr load(Type type, Expr address) {
  require(address->type == Type::Pointer && type != Type::Void, "load", type, address->type);
  return make(Op::Load, type, {std::move(address)});
}

Expr cast(Type type, Expr value) {
  const Type from = value->type;
  if (from == type) return value;
  require(from != Type::Void && type != Type::Void, "cast", from, type);
  if (is_complex(type) && !is_complex(from)) {
    return binary(Op::MakeComplex, cast(part_type(type), std::move(value)), constant(part_type(type), 0));
  }
  if (is_complex(from) && type == Type::Bool) return binary(Op::NotEqual, std::move(value), constant(from, 0));
  if (is_complex(from) && !is_complex(type)) return cast(type, unary(Op::RealPart, std::move(value)));
  if (value.is(Op::Constant) && is_real(from) && is_real(type)) return real_constant(type, value->real);
  if (const auto known = as_integer(value); known && (from != Type::UInt64 || *known >= 0 || !is_real(type))) {
    return constant(type, *known);
  }
  // C's promotions wrap values in casts that change nothing.
  if (value.is(Op::Cast) && !is_floating(type) && type != Type::Pointer) {
    const Type inner = value[0]->type;
    if (is_widening(inner, from) || (inner == Type::Bool && is_integer(from))) return cast(type, value[0]);
  }
  return make(Op::Cast, type, {std::move(value)});
}

Expr unary(Op op, Expr operand) {
  const Type type = operand->type;
  const auto known = as_integer(operand);
  switch (op) {
    case Op::Negate:
      if (operand.is(Op::Constant) && is_real(type)) return real_constant(type, -operand->real);
      return known ? constant(type, *apply(Op::Subtract, type, 0, *known)) : make(op, type, {std::move(operand)});
    case Op::Not:
      require(type == Type::Bool, "negation", type);
      if (operand.is(Op::Not)) return operand[0];
      return known ? constant(type, 1 - *known) : make(op, type, {std::move(operand)});
    case Op::Complement:
      require(is_integer(type), "complement", type);
      return known ? constant(type, ~*known) : make(op, type, {std::move(operand)});
    case Op::RealPart:
    case Op::ImaginaryPart:
      require(is_complex(type), "part", type);
      if (operand.is(Op::MakeComplex)) return operand[op == Op::RealPart ? 0 : 1];
      return make(op, part_type(type), {std::move(operand)});
    case Op::OnDevice: return make(op, Type::Int32, {std::move(operand)});
    default: throw InternalError("not a unary operation");
  }
}

Expr binary(Op op, Expr left, Expr right) {
  const Type type = result_type(op, left->type, right->type);
  if (Expr folded = fold(op, type, left, right)) return folded;
  return make(op, type, {std::move(left), std::move(right)});
}

Expr select(Expr condition, Expr if_true, Expr if_false) {
  const Type type = if_true->type;
  require(condition->type == Type::Bool && type == if_false->type, "selection", type, if_false->type);
  if (const auto known = as_integer(condition)) return *known != 0 ? if_true : if_false;
  return make(Op::Select, type, {std::move(condition), std::move(if_true), std::move(if_false)});
}

Expr intrinsic(Type type, std::string name, std::vector<Expr> arguments) {
  return Expr(Node{.op = Op::Intrinsic, .type = type, .operands = std::move(arguments), .name = std::move(name)});
}

Expr at(const Position& position, const Expr& expr) {
  Node node = *expr;
  node.position = position;
  return Expr(std::move(node));
}

Expr with_operands(const Expr& expr, std::vector<Expr> operands) {
  const Op op = expr->op;
  if (is_binary(op)) return binary(op, std::move(operands[0]), std::move(operands[1]));
  switch (op) {
    case Op::Cast: return cast(expr->type, std::move(operands[0]));
    case Op::Negate:
    case Op::Not:
    case Op::Complement:
    case Op::RealPart:
    case Op::ImaginaryPart: return unary(op, std::move(operands[0]));
    case Op::Select: return select(std::move(operands[0]), std::move(operands[1]), std::move(operands[2]));
    case Op::Address: {
      Node node = *member(operands[0], expr->integer, expr->name);
      node.operands.insert(node.operands.end(), operands.begin() + 1, operands.end());
      node.position = expr->position;
      return Expr(std::move(node));
    }
    default: break;
  }
  Node node = *expr;
  node.operands = std::move(operands);
  return Expr(std::move(node));
}

std::optional<std::int64_t> as_integer(const Expr& expr) {
  if (!expr.is(Op::Constant) || is_floating(expr->type)) return std::nullopt;
  return expr->integer;
}

}  // namespace acctune::ir
