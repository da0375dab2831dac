#include "analysis/evaluate.h"

#include <algorithm>

#include "ir/arithmetic.h"

namespace acctune::analysis {

using ir::Op;

namespace {

bool is_integer_operation(const ir::Expr& expr) {
  const Op op = expr->op;
  return (ir::is_integer(expr->type) || expr->type == ir::Type::Bool) &&
         (op == Op::Constant || op == Op::Variable || (op >= Op::Cast && op <= Op::Select));
}

}  // namespace

bool is_evaluable(const ir::Expr& expr, const ir::VariableSet& known) {
  return is_integer_operation(expr) && (!expr.is(Op::Variable) || known.contains(expr->variable)) &&
         std::ranges::all_of(expr->operands, [&](const ir::Expr& operand) { return is_evaluable(operand, known); });
}

std::optional<std::int64_t> evaluate(const ir::Expr& expr, const LaunchValues& values) {
  if (!is_integer_operation(expr)) return std::nullopt;
  if (expr.is(Op::Constant)) return expr->integer;
  if (expr.is(Op::Variable)) return values(expr->variable);
  const auto first = evaluate(expr[0], values);
  if (!first) return std::nullopt;
  switch (expr->op) {
    case Op::Cast: return ir::wrap(expr->type, *first);
    case Op::Negate: return ir::apply(Op::Subtract, expr->type, 0, *first);
    case Op::Not: return 1 - *first;
    case Op::Complement: return ir::wrap(expr->type, ~*first);
    case Op::Select: return evaluate(expr[*first != 0 ? 1 : 2], values);
    case Op::And: return *first != 0 ? evaluate(expr[1], values) : 0;
    case Op::Or: return *first != 0 ? 1 : evaluate(expr[1], values);
    default: break;
  }
  const auto second = evaluate(expr[1], values);
  return second ? ir::apply(expr->op, expr[0]->type, *first, *second) : std::nullopt;
}

}  // namespace acctune::analysis
