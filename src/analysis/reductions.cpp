#include "analysis/reductions.h"

#include <algorithm>
#include <array>
#include <limits>

#include "ir/arithmetic.h"
#include "ir/build.h"
#include "ir/walk.h"

namespace acctune::analysis {

using ir::Expr;
using ir::Op;
using ir::Reducer;
using ir::Type;

namespace {

constexpr std::array kOperations{Op::Add,   Op::Multiply, Op::Min, Op::Max, Op::BitAnd,
                                 Op::BitOr, Op::BitXor,   Op::And, Op::Or};

std::optional<Reducer> reducer_of(Op op) {
  const auto* found = std::ranges::find(kOperations, op == Op::Subtract ? Op::Add : op);
  return found == kOperations.end() ? std::nullopt : std::optional(static_cast<Reducer>(found - kOperations.begin()));
}

/// Strips the conversions that keep the order of values, on their way into a variable of type `kept`.
Expr without_casts(const Expr& expr, Type kept) {
  if (!expr.is(Op::Cast)) return expr;
  const Type from = expr[0]->type;
  const Type to = expr->type;
  const bool keeps_order = ir::is_widening(from, to) || to == Type::Float64 || (to == Type::Float32 && kept == to);
  return keeps_order ? without_casts(expr[0], kept) : expr;
}

class Recogniser {
 public:
  explicit Recogniser(ir::VariableId variable) : variable_(variable) {}

  bool accepts(const ir::Block& block) {
    return std::ranges::all_of(block, [&](const ir::Stmt& stmt) { return accepts(stmt); });
  }

  std::optional<Reducer> reducer;

 private:
  bool agree(std::optional<Reducer> found) {
    if (!reducer) reducer = found;
    return found && found == reducer;
  }

  bool accepts(const ir::Stmt& stmt) {
    if (const auto* assign = stmt.as<ir::Assign>(); assign != nullptr && assign->variable == variable_) {
      type_ = assign->value->type;
      return accumulates(assign->value);
    }
    if (const auto* branch = stmt.as<ir::If>(); branch != nullptr && ir::mentions(branch->condition, variable_)) {
      const auto* assign = branch->then_block.size() == 1 ? branch->then_block.front().as<ir::Assign>() : nullptr;
      if (assign == nullptr || assign->variable != variable_ || !branch->else_block.empty()) return false;
      type_ = assign->value->type;
      return keeps_extreme(branch->condition, assign->value, ir::variable(variable_, type_));
    }
    if (const auto* loop = stmt.as<ir::Loop>()) {
      const auto declared = std::ranges::find(loop->reductions, variable_, &ir::Reduction::variable);
      if (declared != loop->reductions.end()) return agree(declared->reducer);
    }
    bool clean = ir::assigned_by(stmt) != variable_;
    ir::for_each_expr(stmt, [&](const Expr& expr) { clean = clean && !ir::mentions(expr, variable_); });
    ir::for_each_block(stmt, [&](const ir::Block& block) { clean = clean && accepts(block); });
    return clean;
  }

  bool is_variable(const Expr& expr) const { return expr.is(Op::Variable) && expr->variable == variable_; }

  /// Whether `expr` is the variable, combined with values that do not depend on it.
  bool accumulates(const Expr& expr) {
    if (is_variable(expr)) return true;
    if (expr.is(Op::Cast)) return accumulates(expr[0]) && converts_freely(expr[0]->type, expr->type);
    if (expr.is(Op::NotEqual) && ir::as_integer(expr[1]) == 0) return accumulates(expr[0]) && is_logical();
    if (expr.is(Op::Select)) {
      if (ir::mentions(expr[0], variable_)) return keeps_extreme(expr[0], expr[1], expr[2]);
      return accumulates(expr[1]) && accumulates(expr[2]);
    }
    if (!ir::is_binary(expr->op) || !agree(reducer_of(expr->op))) return false;
    const bool on_left = ir::mentions(expr[0], variable_);
    if (on_left == ir::mentions(expr[1], variable_) || (!on_left && expr.is(Op::Subtract))) return false;
    return accumulates(expr[on_left ? 0 : 1]);
  }

  bool is_logical() const { return reducer == Reducer::And || reducer == Reducer::Or; }

  /// An integer that passes through a real type is cut at every step, and then order matters.
  bool converts_freely(Type from, Type to) const {
    if (is_logical()) return true;
    if (ir::is_integer(to) && ir::size_of(to) < ir::size_of(type_)) return false;
    if (reducer == Reducer::Min || reducer == Reducer::Max) {
      return ir::is_real(from) || ir::is_real(to) ||
             (from == type_ && ir::size_of(to) > ir::size_of(from) && (ir::is_signed(to) || ir::is_unsigned(from)) &&
              ir::size_of(to) <= 4);
    }
    if (from == Type::Bool || to == Type::Bool) return reducer == Reducer::BitOr;
    return ir::is_floating(from) == ir::is_floating(to);
  }

  /// Recognises `a > b ? a : b` and its relatives, where one of the two is the variable.
  bool keeps_extreme(const Expr& condition, const Expr& if_true, const Expr& if_false) {
    if (condition->op < Op::Less || condition->op > Op::GreaterEqual) return false;
    const auto keeps_value = [&](const Expr& side) {
      const Type inner = without_casts(side, type_)->type;
      return ir::is_real(type_) || (ir::is_integer(inner) && ir::is_signed(inner) == ir::is_signed(type_) &&
                                    ir::size_of(inner) <= ir::size_of(type_));
    };
    const Expr left = without_casts(condition[0], type_);
    const Expr right = without_casts(condition[1], type_);
    const bool straight = left == without_casts(if_true, type_) && right == without_casts(if_false, type_);
    if (!straight && (right != without_casts(if_true, type_) || left != without_casts(if_false, type_))) return false;
    if (!(is_variable(left) || is_variable(right)) || ir::mentions(is_variable(left) ? right : left, variable_))
      return false;
    if (!keeps_value(left) || !keeps_value(right)) return false;
    return agree((condition->op >= Op::Greater) == straight ? Reducer::Max : Reducer::Min);
  }

  ir::VariableId variable_;
  Type type_ = Type::Void;
};

Expr extreme_of(Type type, bool greatest) {
  if (ir::is_real(type)) return ir::real_constant(type, (greatest ? 1 : -1) * std::numeric_limits<double>::infinity());
  if (!ir::is_signed(type)) return ir::constant(type, greatest ? -1 : 0);
  const std::int64_t lowest = INT64_MIN >> (64 - 8 * ir::size_of(type));
  return ir::constant(type, greatest ? ~lowest : lowest);
}

}  // namespace

std::optional<Reducer> find_reduction(const ir::Block& block, ir::VariableId variable) {
  Recogniser recogniser(variable);
  return recogniser.accepts(block) ? recogniser.reducer : std::nullopt;
}

std::optional<Reducer> find_reduction(const ir::Loop& loop, ir::VariableId variable) {
  const bool in_bounds = ir::mentions(loop.limit, variable) || ir::mentions(loop.step, variable);
  return in_bounds ? std::nullopt : find_reduction(loop.body, variable);
}

Expr identity_of(Reducer reducer, Type type) {
  switch (reducer) {
    case Reducer::Multiply:
    case Reducer::And: return ir::constant(type, 1);
    case Reducer::BitAnd: return ir::constant(type, -1);
    case Reducer::Min: return extreme_of(type, true);
    case Reducer::Max: return extreme_of(type, false);
    default: break;
  }
  // Adding a positive zero would lose the sign of a negative one.
  if (reducer == Reducer::Add && ir::is_real(type)) return ir::real_constant(type, -0.0);
  return ir::constant(type, 0);
}

Expr combine(Reducer reducer, const Expr& left, const Expr& right) {
  const Op op = kOperations.at(static_cast<size_t>(reducer));
  if (op != Op::And && op != Op::Or) return ir::binary(op, left, right);
  return ir::cast(left->type, ir::binary(op, ir::cast(Type::Bool, left), ir::cast(Type::Bool, right)));
}

}  // namespace acctune::analysis
