#include "analysis/symbolic.h"

#include <algorithm>

#include "analysis/evaluate.h"
#include "ir/build.h"

namespace acctune::analysis {

using ir::Op;

namespace {

constexpr int kSum = -1;
constexpr size_t kMostTerms = 64;
constexpr size_t kMostLaunchNodes = 200;

ir::Expr launch_value_of(const ir::Expr& expr, const std::vector<Symbolic>& operands) {
  if (expr.is(Op::Constant)) return expr;
  if (expr->op < Op::Cast || expr->op > Op::Select) return {};
  std::vector<ir::Expr> values;
  for (const Symbolic& operand : operands) {
    if (!operand.launch_value) return {};
    values.push_back(operand.launch_value);
  }
  ir::Expr value = ir::with_operands(expr, std::move(values));
  return ir::count_nodes(value) <= kMostLaunchNodes ? value : ir::Expr();
}

/// Polynomials wrap at 64 bits, and signed arithmetic must not.
bool may_wrap(const ir::Expr& expr) {
  if (expr.is(Op::Constant)) return false;
  const bool is_cut = expr.is(Op::Cast) && ir::size_of(expr[0]->type) >= 4;
  return expr->type == ir::Type::UInt32 || (expr->type == ir::Type::Int32 && is_cut);
}

}  // namespace

Polynomial Algebra::add(Atom atom) {
  map_.atoms.push_back(std::move(atom));
  return Polynomial::of(static_cast<AtomId>(map_.atoms.size() - 1));
}

Polynomial Algebra::arbitrary(int loop) {
  Atom atom{.scope = loop};
  for (int outer = loop; outer != kNoLoop; outer = map_.loops[outer].parent) atom.depends.insert(outer);
  return add(std::move(atom));
}

Polynomial Algebra::at_launch(const ir::Expr& value) {
  const auto found =
      std::ranges::find_if(launch_atoms_, [&](AtomId id) { return map_.atoms[id].launch_value == value; });
  if (found != launch_atoms_.end()) return Polynomial::of(*found);
  launch_atoms_.push_back(static_cast<AtomId>(map_.atoms.size()));
  return add({.launch_value = value, .is_exact = true});
}

Atom Algebra::derived_from(const std::vector<Polynomial>& operands) const {
  Atom atom;
  for (const Polynomial& operand : operands) {
    for (const AtomId id : operand.atoms()) {
      // The scopes all lie around one place, and an inner loop has the greater id.
      atom.scope = std::max(atom.scope, map_.atoms[id].scope);
      atom.depends.insert(map_.atoms[id].depends.begin(), map_.atoms[id].depends.end());
    }
  }
  return atom;
}

Polynomial Algebra::function_of(int operation, const std::vector<Polynomial>& operands) {
  const auto [entry, is_new] =
      functions_.emplace(std::pair(operation, operands), static_cast<AtomId>(map_.atoms.size()));
  if (is_new) add(derived_from(operands));
  return Polynomial::of(entry->second);
}

bool Algebra::is_exact(const Polynomial& value) const {
  return std::ranges::all_of(value.atoms(), [&](AtomId id) { return map_.atoms[id].is_exact; });
}

/// A sum like n + 2 stays one factor, so that the rows of a[j * (n + 2) + i] have one stride.
Polynomial Algebra::as_factor(const Polynomial& value) {
  if (value.terms().size() < 2 || derived_from({value}).scope != kNoLoop) return value;
  Polynomial factor = function_of(kSum, {value});
  Atom& atom = map_.atoms[factor.atoms().front()];
  atom.lower = atom.upper = value;
  atom.is_exact = is_exact(value);
  return factor;
}

Polynomial Algebra::multiply(const Polynomial& left, const Polynomial& right) {
  if (left.as_constant() || right.as_constant()) return left * right;
  return as_factor(left) * as_factor(right);
}

std::optional<Polynomial> Algebra::as_polynomial(const ir::Expr& expr, const std::vector<Symbolic>& operands) {
  // Arithmetic of 32 bits or more is taken not to wrap; narrower types wrap on purpose.
  if (expr.is(Op::Constant)) {
    const bool is_wrapped = expr->type == ir::Type::UInt32 && expr->integer > INT32_MAX;
    return is_wrapped ? std::nullopt : std::optional(Polynomial(expr->integer));
  }
  if (ir::size_of(expr->type) < 4 || operands.empty() || !ir::is_integer(expr[0]->type)) return std::nullopt;
  const Polynomial& first = operands.front().number;
  const Polynomial& last = operands.back().number;
  switch (expr->op) {
    case Op::Cast: return first;
    case Op::Negate: return Polynomial() - first;
    case Op::Add: return first + last;
    case Op::Subtract: return first - last;
    case Op::Multiply: return multiply(first, last);
    case Op::ShiftLeft: {
      const auto count = last.as_constant();
      if (!count || *count < 0 || *count > 30) return std::nullopt;
      return first * Polynomial(std::int64_t{1} << *count);
    }
    default: return std::nullopt;
  }
}

void Algebra::bound(const ir::Expr& expr, const std::vector<Polynomial>& operands, Atom& atom) {
  if (expr.is(Op::Min)) atom.upper = operands[0];
  if (expr.is(Op::Max)) atom.lower = operands[0];
  const auto mask = expr.is(Op::BitAnd) ? operands[1].as_constant() : std::nullopt;
  if (mask && *mask >= 0) {
    atom.lower = Polynomial();
    atom.upper = operands[1];
  }
}

Symbolic Algebra::compute(const ir::Expr& expr, const std::vector<Symbolic>& operands) {
  Symbolic result{.launch_value = launch_value_of(expr, operands)};
  const auto opaque = [&] {
    std::vector<Polynomial> values;
    values.reserve(operands.size());
    for (const Symbolic& operand : operands) values.push_back(operand.wrapped.value_or(operand.number));
    const ir::Type from = expr->operands.empty() ? expr->type : expr[0]->type;
    return function_of(static_cast<int>(expr->op) << 16 | static_cast<int>(expr->type) << 8 | static_cast<int>(from),
                       values);
  };
  if (auto exact = as_polynomial(expr, operands); exact && exact->terms().size() <= kMostTerms) {
    result.number = std::move(*exact);
    if (may_wrap(expr) ||
        std::ranges::any_of(operands, [](const Symbolic& operand) { return operand.wrapped.has_value(); }))
      result.wrapped = opaque();
  } else if (result.launch_value) {
    result.number = at_launch(result.launch_value);
  } else {
    std::vector<Polynomial> numbers;
    numbers.reserve(operands.size());
    for (const Symbolic& operand : operands) numbers.push_back(operand.number);
    result.number = opaque();
    bound(expr, numbers, map_.atoms[result.number.atoms().front()]);
  }
  return result;
}

Polynomial Algebra::subscript(const Polynomial& index, const Polynomial& stride,
                              const std::optional<Polynomial>& extent) {
  if (!extent || is_exact(index)) return multiply(index, stride);
  const bool follows_counters = std::ranges::any_of(
      map_.loops, [&](const LoopRange& loop) { return !index.coefficient_of(loop.counter).is_zero(); });
  if (follows_counters) return multiply(index, stride);
  Polynomial bounded = function_of(kSum, {index, *extent});
  Atom& atom = map_.atoms[bounded.atoms().front()];
  atom.lower = Polynomial();
  atom.upper = *extent + -1;
  return multiply(bounded, stride);
}

}  // namespace acctune::analysis
