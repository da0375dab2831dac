#include "frontend/device/loop_form.h"

namespace acctune::frontend {
namespace {

using ir::Op;

const Expr* bare(const Expr* expr) { return expr != nullptr ? expr->IgnoreImplicit()->IgnoreParenImpCasts() : nullptr; }

std::optional<Counting> stepping(const Expr* step) {
  if (const auto* unary = dyn_cast_or_null<UnaryOperator>(step); unary != nullptr && unary->isIncrementDecrementOp())
    return Counting{.counter = bare(unary->getSubExpr()), .subtracts = unary->isDecrementOp()};
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(step);
  if (assignment == nullptr) return std::nullopt;
  const Expr* counter = bare(assignment->getLHS());
  const BinaryOperatorKind kind = assignment->getOpcode();
  if (kind == BO_AddAssign || kind == BO_SubAssign)
    return Counting{.counter = counter, .step = assignment->getRHS(), .subtracts = kind == BO_SubAssign};
  const auto* sum = dyn_cast<BinaryOperator>(bare(assignment->getRHS()));
  if (kind != BO_Assign || sum == nullptr || !sum->isAdditiveOp()) return std::nullopt;
  const bool subtracts = sum->getOpcode() == BO_Sub;
  if (path_of(sum->getLHS()) == path_of(counter))
    return Counting{.counter = counter, .step = sum->getRHS(), .subtracts = subtracts};
  if (path_of(sum->getRHS()) == path_of(counter) && !subtracts)
    return Counting{.counter = counter, .step = sum->getLHS()};
  return std::nullopt;
}

std::optional<Op> comparison_of(BinaryOperatorKind kind) {
  switch (kind) {
    case BO_LT: return Op::Less;
    case BO_LE: return Op::LessEqual;
    case BO_GT: return Op::Greater;
    case BO_GE: return Op::GreaterEqual;
    case BO_NE: return Op::NotEqual;
    default: return std::nullopt;
  }
}

}  // namespace

const Stmt* unwrapped(const Stmt* stmt) {
  if (const auto* attributed = dyn_cast<AttributedStmt>(stmt)) return unwrapped(attributed->getSubStmt());
  const auto* compound = dyn_cast<CompoundStmt>(stmt);
  return compound != nullptr && compound->size() == 1 ? unwrapped(compound->body_front()) : stmt;
}

std::optional<ForLoop> as_for_loop(const Stmt* stmt) {
  if (const auto* loop = dyn_cast<ForStmt>(stmt))
    return ForLoop{{},      loop->getInit(), loop->getConditionVariableDeclStmt(), loop->getCond(), loop->getInc(),
                   nullptr, loop->getBody()};
  const auto* range = dyn_cast<CXXForRangeStmt>(stmt);
  if (range == nullptr) return std::nullopt;
  return ForLoop{.setup = {range->getInit(), range->getRangeStmt(), range->getEndStmt()},
                 .init = range->getBeginStmt(),
                 .test = range->getCond(),
                 .step = range->getInc(),
                 .element = range->getLoopVarStmt(),
                 .body = range->getBody()};
}

std::optional<Counting> counting_of(const ForLoop& loop) {
  std::optional<Counting> counting = stepping(bare(loop.step));
  const auto* test = dyn_cast_or_null<BinaryOperator>(bare(loop.test));
  if (!counting || test == nullptr || !comparison_of(test->getOpcode()) || loop.test_variable != nullptr)
    return std::nullopt;
  const std::optional<DataPath> path = path_of(counting->counter);
  const QualType type = counting->counter->getType();
  if (!path || path->variable() == nullptr || type->isBooleanType() ||
      (!type->isIntegerType() && !type->isPointerType()))
    return std::nullopt;

  const bool is_on_left = path_of(test->getLHS()) == path;
  if (!is_on_left && path_of(test->getRHS()) != path) return std::nullopt;
  counting->path = *path;
  counting->limit = is_on_left ? test->getRHS() : test->getLHS();
  counting->comparison =
      *comparison_of(is_on_left ? test->getOpcode() : BinaryOperator::reverseComparisonOp(test->getOpcode()));
  const bool steps_evenly =
      counting->step == nullptr || (counting->step->getType()->isIntegerType() && !mentions(counting->step, *path));
  return steps_evenly && !mentions(counting->limit, *path) ? counting : std::nullopt;
}

bool is_portable(const ForLoop& loop, const Counting& counting) {
  const auto* declaration = dyn_cast_or_null<DeclStmt>(loop.init);
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(loop.init);
  const bool sets_only_counter =
      declaration != nullptr ? declaration->isSingleDecl() && declaration->getSingleDecl() == counting.path.variable()
                             : assignment != nullptr && assignment->getOpcode() == BO_Assign &&
                                   path_of(assignment->getLHS()) == counting.path;
  return sets_only_counter && isa<DeclRefExpr>(counting.counter) && isa<BinaryOperator>(loop.test) &&
         counting.comparison != Op::NotEqual && !counting.limit->getType()->isFloatingType();
}

}  // namespace acctune::frontend
