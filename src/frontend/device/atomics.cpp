// The forms of the atomic construct, section 2.12 of the specification.
#include "frontend/device/lowering.h"
#include "ir/walk.h"

namespace acctune::frontend {
namespace {

using directive::ClauseKind;

const Expr* bare(const Stmt* stmt) {
  const auto* expr = dyn_cast_or_null<Expr>(stmt);
  return expr != nullptr ? expr->IgnoreImplicit()->IgnoreParenImpCasts() : nullptr;
}

const BinaryOperator* as_assignment(const Stmt* stmt) {
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(bare(stmt));
  return assignment != nullptr && assignment->getOpcode() == BO_Assign ? assignment : nullptr;
}

/// What an assignment, ++ or -- changes; null for anything else.
const Expr* target_of(const Stmt* stmt) {
  const Expr* expr = bare(stmt);
  if (const auto* step = dyn_cast_or_null<UnaryOperator>(expr))
    return step->isIncrementDecrementOp() ? step->getSubExpr() : nullptr;
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(expr);
  return assignment != nullptr && assignment->isAssignmentOp() ? assignment->getLHS() : nullptr;
}

struct Form {
  const Expr* target = nullptr;
  const Expr* update = nullptr;   ///< Null for a read.
  const Expr* capture = nullptr;  ///< What gets the old or the new value; may be null.
  bool captures_new = false;
};

Form capture_block(const ASTContext& context, const Stmt* first, const Stmt* second) {
  for (const bool captures_new : {false, true}) {
    const BinaryOperator* read = as_assignment(captures_new ? second : first);
    const Stmt* update = captures_new ? first : second;
    const Expr* target = target_of(update);
    if (read != nullptr && target != nullptr && is_same_expr(context, read->getRHS(), target))
      return {target, bare(update), read->getLHS(), captures_new};
  }
  return {};
}

Form form_of(const ASTContext& context, const Construct& construct) {
  const Stmt* body = construct.body();
  const bool captures = construct.directive().has(ClauseKind::Capture);
  if (const auto* block = dyn_cast<CompoundStmt>(body)) {
    if (block->size() == 2 && captures) return capture_block(context, block->body_front(), block->body_back());
    if (block->size() == 1) body = block->body_front();
  }
  if (!captures && !construct.directive().has(ClauseKind::Read)) return {target_of(body), bare(body)};
  const BinaryOperator* assignment = as_assignment(body);
  if (assignment == nullptr) return {};
  const Expr* right = bare(assignment->getRHS());
  if (!captures) return {right->isGLValue() ? right : nullptr, nullptr, assignment->getLHS()};
  const auto* step = dyn_cast<UnaryOperator>(right);
  return {target_of(right), right, assignment->getLHS(), step == nullptr || step->isPrefix()};
}

ir::Expr new_value(Lowering& lowering, const Form& form, const ir::Expr& old) {
  const auto* assignment = dyn_cast<BinaryOperator>(form.update);
  if (assignment == nullptr) return lowering.updated(form.update, old, {});
  if (assignment->isCompoundAssignmentOp())
    return lowering.updated(form.update, old, lowering.value(assignment->getRHS()));
  lowering.atomic_target = {form.target, old};
  ir::Expr assigned;
  ir::Block effects = lowering.builder.collect([&] { assigned = lowering.value(assignment->getRHS()); });
  lowering.atomic_target.reset();
  if (ir::variable_use(effects).touches(old->variable))
    lowering.program.fail(assignment->getExprLoc(), "this update is too involved to be atomic",
                          "compute the operand first, then write 'x = x op operand'");
  lowering.builder.append(std::move(effects));
  return assigned;
}

}  // namespace

void Lowering::atomic(const Construct& construct) {
  const Form form = form_of(context, construct);
  const SourceLocation location = construct.body()->getBeginLoc();
  if (form.target == nullptr || is_aggregate(form.target->getType()) || form.target->refersToBitField()) {
    program.fail(
        location, "this statement has no form that 'atomic' takes",
        "read: v = x; write: x = e; update: x op= e, x = x op e or x++; capture: v = x++, or {v = x; x op= e;}");
  }
  builder.position = program.position(location);
  const ir::Expr target = address(form.target);
  const ir::Expr old = builder.declare({.type = type_of(form.target)});
  ir::Expr changed = form.update != nullptr ? new_value(*this, form, old) : ir::Expr();
  if (form.captures_new) changed = builder.with_fixed_operands(changed, old->variable);
  builder.emit(ir::Atomic{target, old->variable, changed});
  if (form.capture != nullptr) builder.write(place(form.capture), form.captures_new ? changed : old);
}

}  // namespace acctune::frontend
