// Constructors for expressions. They check types, throwing InternalError, and fold integer constants.
#pragma once

#include <optional>

#include "ir/expr.h"

namespace acctune::ir {

/// `value` converted to any type.
Expr constant(Type type, std::int64_t value);
Expr real_constant(Type type, double value);
Expr string_constant(std::string text);
Expr variable(VariableId id, Type type);
Expr global(std::string symbol);

/// The address of an element. Subscripting an Address extends it, so a[i][j].x[k] is one node.
Expr element(const Expr& base, const Subscript& subscript);
/// The address of a member, `offset` bytes into the record at `base`.
Expr member(const Expr& base, std::int64_t offset, const std::string& name = {});
Expr load(Type type, Expr address);

Expr cast(Type type, Expr value);
/// Negate, Not, Complement, RealPart, ImaginaryPart or OnDevice.
Expr unary(Op op, Expr operand);
/// Add through Or, or MakeComplex.
Expr binary(Op op, Expr left, Expr right);
Expr select(Expr condition, Expr if_true, Expr if_false);
Expr intrinsic(Type type, std::string name, std::vector<Expr> arguments = {});

/// The same expression with a source position on its root.
Expr at(const Position& position, const Expr& expr);
/// The same operation on other operands, folded again.
Expr with_operands(const Expr& expr, std::vector<Expr> operands);

/// The value of an integer, Bool or pointer constant.
std::optional<std::int64_t> as_integer(const Expr& expr);

inline Expr operator+(Expr left, Expr right) { return binary(Op::Add, std::move(left), std::move(right)); }
inline Expr operator-(Expr left, Expr right) { return binary(Op::Subtract, std::move(left), std::move(right)); }
inline Expr operator*(Expr left, Expr right) { return binary(Op::Multiply, std::move(left), std::move(right)); }
inline Expr operator/(Expr left, Expr right) { return binary(Op::Divide, std::move(left), std::move(right)); }
inline Expr operator%(Expr left, Expr right) { return binary(Op::Remainder, std::move(left), std::move(right)); }
inline Expr operator+(const Expr& left, std::int64_t right) { return left + constant(left->type, right); }
inline Expr operator-(const Expr& left, std::int64_t right) { return left - constant(left->type, right); }
inline Expr operator*(const Expr& left, std::int64_t right) { return left * constant(left->type, right); }
inline Expr operator/(const Expr& left, std::int64_t right) { return left / constant(left->type, right); }
inline Expr operator%(const Expr& left, std::int64_t right) { return left % constant(left->type, right); }

}  // namespace acctune::ir
