#include "codegen/emitting/expressions.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/core.h>

#include "codegen/statements.h"
#include "ir/arithmetic.h"
#include "ir/print.h"
#include "support/error.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::Op;
using ir::Type;

constexpr int kPrefix = 1;
constexpr int kSum = 3;
constexpr int kConditional = 12;

int binding_of(Op op) {
  switch (op) {
    case Op::Multiply:
    case Op::Divide:
    case Op::Remainder: return 2;
    case Op::Add:
    case Op::Subtract: return kSum;
    case Op::ShiftLeft:
    case Op::ShiftRight: return 4;
    case Op::Equal:
    case Op::NotEqual: return 6;
    case Op::BitAnd: return 7;
    case Op::BitXor: return 8;
    case Op::BitOr: return 9;
    case Op::And: return 10;
    case Op::Or: return 11;
    default: return 5;
  }
}

std::string real_literal(Type type, double real) {
  if (!std::isfinite(real))
    return fmt::format("{}({})acc::{}()", std::signbit(real) ? "-" : "", type_name(type),
                       std::isnan(real) ? "not_a_number" : "infinity");
  std::string digits = type == Type::Float32 ? fmt::format("{}", static_cast<float>(real)) : fmt::format("{}", real);
  if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
  return type == Type::Float32 ? digits + 'f' : digits;
}

/// `bytes` / `size`, if the expression shows that it divides.
Expr in_units(const Expr& bytes, int size) {
  if (size == 1) return ir::cast(Type::Int64, bytes);
  if (const auto known = ir::as_integer(bytes)) return *known % size == 0 ? int64(*known / size) : Expr();
  for (size_t side = 0; bytes.is(Op::Multiply) && side < 2; ++side) {
    if (const Expr factor = in_units(bytes[side], size)) return factor * ir::cast(Type::Int64, bytes[1 - side]);
  }
  return {};
}

/// How many objects of `size` bytes an Address lies from its base, or nothing if that may not be whole.
Expr distance_in_units(const Expr& address, int size) {
  if (address->integer % size != 0) return {};
  Expr distance = int64(0);
  // With the constant last, the elements of one point share the rest, which saves NVRTC much time.
  std::int64_t constant = address->integer / size;
  for (const ir::Subscript& subscript : ir::subscripts_of(address)) {
    const Expr stride = in_units(subscript.stride, size);
    if (!stride) return {};
    const Expr term = ir::cast(Type::Int64, subscript.index) * stride;
    if (term.is(Op::Constant)) {
      constant += term->integer;
    } else {
      distance = distance + term;
    }
  }
  distance = distance + constant;
  // A subscript widens by itself.
  return distance.is(Op::Cast) && ir::is_integer(distance[0]->type) && distance[0]->type != Type::UInt64 ? distance[0]
                                                                                                         : distance;
}

}  // namespace

std::string type_name(Type type) {
  constexpr std::array kNames{"void",
                              "bool",
                              "signed char",
                              "short",
                              "int",
                              "long",
                              "unsigned char",
                              "unsigned short",
                              "unsigned",
                              "unsigned long",
                              "float",
                              "double",
                              "acc::Complex<float>",
                              "acc::Complex<double>",
                              "char*"};
  return kNames.at(static_cast<size_t>(type));
}

std::string type_name(const ir::Variable& variable) {
  return variable.type == Type::Pointer && variable.element != Type::Void ? type_name(variable.element) + '*'
                                                                          : type_name(variable.type);
}

std::string ExpressionWriter::operand(const Expr& expr, int loosest) {
  Text written = write(expr);
  return written.binding > loosest ? '(' + written.text + ')' : std::move(written.text);
}

std::string ExpressionWriter::list(const std::vector<Expr>& exprs) {
  std::string text;
  for (const Expr& expr : exprs) text += (text.empty() ? "" : ", ") + value(expr);
  return text;
}

std::string ExpressionWriter::pointer_to(Type type, const Expr& base) {
  if (!base.is(Op::Variable)) return fmt::format("(({}*){})", type_name(type), operand(base, kPrefix));
  const std::string& name = names.of(base->variable);
  return code_[base->variable].element == type ? name : fmt::format("(({}*){})", type_name(type), name);
}

std::string ExpressionWriter::object(Type type, const Expr& address) {
  const Expr distance = address.is(Op::Address) ? distance_in_units(address, ir::size_of(type)) : Expr();
  const std::string pointer = pointer_to(type, distance ? address[0] : address);
  return fmt::format("{}[{}]", pointer, distance ? value(distance) : "0");
}

std::string ExpressionWriter::value_for(const ir::Variable& variable, const Expr& expr) {
  return variable.type == Type::Pointer && variable.element != Type::Void ? pointer_to(variable.element, expr)
                                                                          : value(expr);
}

ExpressionWriter::Text ExpressionWriter::address(const Expr& expr) {
  const std::string base = operand(expr[0], kSum);
  return {fmt::format("{} + {}", base, operand(distance_in_units(expr, 1), kSum - 1)), kSum};
}

ExpressionWriter::Text ExpressionWriter::constant(const Expr& expr) {
  const Type type = expr->type;
  if (ir::is_real(type))
    return {real_literal(type, expr->real), std::signbit(expr->real) || !std::isfinite(expr->real) ? kPrefix : 0};
  const std::int64_t integer = expr->integer;
  switch (type) {
    case Type::Bool: return {integer != 0 ? "true" : "false"};
    case Type::Int32:
      return integer == INT32_MIN ? Text{"(-2147483647 - 1)"}
                                  : Text{fmt::format("{}", integer), integer < 0 ? kPrefix : 0};
    case Type::Int64:
      return integer == INT64_MIN ? Text{"(-9223372036854775807L - 1)"}
                                  : Text{fmt::format("{}L", integer), integer < 0 ? kPrefix : 0};
    case Type::UInt32: return {fmt::format("{}u", integer)};
    case Type::UInt64: return {fmt::format("{}ul", static_cast<std::uint64_t>(integer))};
    default: return {fmt::format("({}){}", type_name(type), integer), kPrefix};
  }
}

/// C++ computes small types as int, and the IR does not.
ExpressionWriter::Text ExpressionWriter::narrowed(Type type, Text text) {
  return ir::size_of(type) < 4 ? Text{fmt::format("({})({})", type_name(type), text.text), kPrefix} : std::move(text);
}

ExpressionWriter::Text ExpressionWriter::binary(const Expr& expr) {
  if (expr.is(Op::Min) || expr.is(Op::Max))
    return {fmt::format("acc::{}({})", ir::to_string(expr->op), list(expr->operands))};
  const int binding = binding_of(expr->op);
  const std::string left = operand(expr[0], binding);
  Text text{fmt::format("{} {} {}", left, ir::to_string(expr->op), operand(expr[1], binding - 1)), binding};
  return ir::is_comparison(expr->op) || expr->op >= Op::And ? text : narrowed(expr->type, std::move(text));
}

ExpressionWriter::Text ExpressionWriter::math(const Expr& expr) {
  const std::string& name = expr->name;
  if (ir::is_complex(expr[0]->type))
    return {fmt::format("acc::{}({})", expr[0]->type == Type::ComplexFloat32 ? name.substr(0, name.size() - 1) : name,
                        list(expr->operands))};
  if (target_.kind == TargetKind::Cpu) return {fmt::format("__builtin_{}({})", name, list(expr->operands))};
  for (const char* bits : {"popcount", "clz", "ctz", "ffs"}) {
    if (name.starts_with(bits)) return {fmt::format("acc::{}({})", bits, list(expr->operands))};
  }
  const std::string call = fmt::format("::{}({})", name, list(expr->operands));
  return ir::is_integer(expr->type) ? Text{fmt::format("({}){}", type_name(expr->type), call), kPrefix} : Text{call};
}

ExpressionWriter::Text ExpressionWriter::write(const Expr& expr) {
  if (ir::is_binary(expr->op)) return binary(expr);
  switch (expr->op) {
    case Op::Constant: return constant(expr);
    case Op::String: return {"(char*)" + as_literal(expr->name), kPrefix};
    case Op::Variable: {
      const std::string& name = names.of(expr->variable);
      return expr->type == Type::Pointer && code_[expr->variable].element != Type::Void
                 ? Text{"(char*)" + name, kPrefix}
                 : Text{name};
    }
    case Op::Address: return address(expr);
    case Op::Load: return {object(expr->type, expr[0])};
    case Op::Cast: {
      const bool cuts_pointer =
          expr[0]->type == Type::Pointer && expr->type != Type::Bool && ir::size_of(expr->type) < 8;
      return {fmt::format("({}){}{}", type_name(expr->type), cuts_pointer ? "(long)" : "", operand(expr[0], kPrefix)),
              kPrefix};
    }
    case Op::Negate: return narrowed(expr->type, {'-' + operand(expr[0], 0), kPrefix});
    case Op::Not: return {'!' + operand(expr[0], kPrefix), kPrefix};
    case Op::Complement: return narrowed(expr->type, {'~' + operand(expr[0], kPrefix), kPrefix});
    case Op::Select: {
      const std::string condition = operand(expr[0], kConditional - 1);
      const std::string if_true = operand(expr[1], kConditional - 1);
      return {fmt::format("{} ? {} : {}", condition, if_true, operand(expr[2], kConditional)), kConditional};
    }
    case Op::MakeComplex: return {fmt::format("acc::complex({})", list(expr->operands))};
    case Op::RealPart: return {operand(expr[0], 0) + ".re"};
    case Op::ImaginaryPart: return {operand(expr[0], 0) + ".im"};
    case Op::Math: return math(expr);
    case Op::OnDevice: return {fmt::format("acc::on_device({})", value(expr[0]))};
    case Op::Intrinsic: return {fmt::format("acc::{}({})", expr->name, list(expr->operands))};
    default: throw InternalError("a global was left in a kernel");
  }
}

}  // namespace acctune::codegen
