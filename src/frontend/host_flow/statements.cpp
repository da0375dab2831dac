#include "frontend/device/loop_form.h"
#include "frontend/host_flow/effects.h"

namespace acctune::frontend {
namespace {

/// What a loop's head gives its counter at first; null if it does something else.
const Expr* start_of(const Stmt* init, const VarDecl* counter) {
  if (const auto* declared = dyn_cast_or_null<DeclStmt>(init))
    return declared->isSingleDecl() && declared->getSingleDecl() == counter ? counter->getInit() : nullptr;
  const auto* assignment = dyn_cast_or_null<BinaryOperator>(init);
  const bool assigns = assignment != nullptr && assignment->getOpcode() == BO_Assign &&
                       path_of(assignment->getLHS()) == DataPath::of(counter);
  return assigns ? assignment->getRHS() : nullptr;
}

bool mentions_term(const FlowBuilder& flow, TermId in, TermId sought) {
  return in == sought ||
         (in != kNone && (mentions_term(flow, flow[in].first, sought) || mentions_term(flow, flow[in].second, sought)));
}

}  // namespace

Effects::Effects(FlowBuilder& builder, DeviceFunctions& device, const FunctionDecl* declaration,
                 host::Function& function)
    : flow(builder), device_(device), declaration_(declaration), function_(function) {
  if (declaration == nullptr) return;
  const auto add_parameter = [&](int variable) {
    function.locals.push_back(variable);
    return function.parameters.emplace_back(variable);
  };
  if (const auto* method = dyn_cast<CXXMethodDecl>(declaration);
      method != nullptr && method->isImplicitObjectMemberFunction()) {
    this_variable = add_parameter(flow.temporary("this"));
    if (method->getParent()->isLambda()) method->getParent()->getCaptureFields(captures_, captured_this_);
  }
  if (is_aggregate(declaration->getReturnType())) result_place_ = add_parameter(flow.temporary());
  for (const ParmVarDecl* parameter : declaration->parameters()) add_parameter(flow.variable(parameter));
  function.result = function.locals.emplace_back(flow.temporary());
}

void Effects::conditionally(llvm::function_ref<void()> add) {
  ++conditions_;
  add();
  --conditions_;
}

bool Effects::uses_all_counters(TermId address) const {
  return std::ranges::all_of(counters_,
                             [&](const auto& counter) { return mentions_term(flow, address, counter.second); });
}

std::optional<std::pair<const VarDecl*, TermId>> Effects::counter_of(const ForStmt* stmt) {
  const std::optional<Counting> counting = counting_of(*as_for_loop(stmt));
  if (!counting || declaration_ == nullptr || counting->step != nullptr || counting->subtracts) return std::nullopt;
  const VarDecl* counter = counting->path.variable();
  const Expr* start = start_of(stmt->getInit(), counter);
  const bool counts_up = counting->comparison == ir::Op::Less || counting->comparison == ir::Op::LessEqual;
  if (start == nullptr || !counts_up || !counter->hasLocalStorage() || !counter->getType()->isIntegerType() ||
      start->HasSideEffects(context_) || counting->limit->HasSideEffects(context_) || captures_.contains(counter))
    return std::nullopt;
  const VariableUses& uses = device_.uses(declaration_);
  if (uses.may_change(stmt->getBody(), counting->path) || uses.has_aliases(counting->path)) return std::nullopt;
  const TermId first = value(start);
  TermId last = value(counting->limit);
  if (first == kNone || last == kNone) return std::nullopt;
  note_limit(counting->limit);
  if (counting->comparison == ir::Op::Less) last = flow.term({Form::Subtract, ir::Type::Int64, last, flow.constant(1)});
  const ir::Type type = scalar_type(context_, counter->getType()).value_or(ir::Type::Void);
  return std::pair(counter, flow.term({Form::Counter, type, first, last, flow.variable(counter)}));
}

void Effects::note_limit(const Expr* limit) {
  const auto* sum = dyn_cast<BinaryOperator>(limit->IgnoreParenImpCasts());
  if (sum != nullptr && sum->isAdditiveOp() && isa<IntegerLiteral>(sum->getRHS()->IgnoreParenImpCasts()) &&
      !sum->getOperatorLoc().isMacroID())
    limit = sum->getLHS();
  host::Limit noted{value(limit), flow.text_of(limit)};
  if (!noted.text.empty() && std::ranges::count(step->limits, noted.text, &host::Limit::text) == 0)
    step->limits.push_back(std::move(noted));
}

void Effects::loop(const ForStmt* stmt) {
  statement(stmt->getInit());
  statement(stmt->getConditionVariableDeclStmt());
  statement(stmt->getCond());
  ++loops_;
  if (const auto counter = counter_of(stmt)) {
    counters_.insert(*counter);
    statement(stmt->getBody());
    counters_.erase(counter->first);
  } else {
    conditionally([&] { statement(stmt->getBody()); });
  }
  conditionally([&] { statement(stmt->getInc()); });
  --loops_;
}

void Effects::return_value(const Expr* expr) {
  if (expr == nullptr || declaration_ == nullptr) return;
  const QualType type = declaration_->getReturnType();
  if (type->isVoidType()) {
    statement(expr);
  } else {
    initialise(result_place_ != kNone ? flow.load(flow.address(result_place_)) : flow.address(function_.result), type,
               expr);
  }
}

void Effects::branches(const Stmt* stmt) {
  const int is_loop = isa<WhileStmt, DoStmt, CXXForRangeStmt>(stmt) ? 1 : 0;
  const int is_switch = isa<SwitchStmt>(stmt) ? 1 : 0;
  step->repeats = step->repeats || is_loop != 0;
  loops_ += is_loop;
  switches_ += is_switch;
  conditionally([&] {
    for (const Stmt* child : stmt->children()) statement(child);
  });
  loops_ -= is_loop;
  switches_ -= is_switch;
}

void Effects::declare_all(const DeclStmt* declarations) {
  for (const Decl* declared : declarations->decls())
    if (const auto* variable = dyn_cast<VarDecl>(declared)) declare(variable);
}

void Effects::statement(const Stmt* stmt) {
  if (stmt == nullptr) return;
  if (const Construct* construct = flow.program.construct_at(stmt)) {
    meet_directive(*construct);
  } else if (const auto* expr = dyn_cast<Expr>(stmt)) {
    argument(expr);
  } else if (const auto* declarations = dyn_cast<DeclStmt>(stmt)) {
    declare_all(declarations);
  } else if (const auto* counted = dyn_cast<ForStmt>(stmt)) {
    step->repeats = true;
    loop(counted);
  } else if (const auto* returned = dyn_cast<ReturnStmt>(stmt)) {
    step->jumps = true;
    return_value(returned->getRetValue());
  } else if (isa<BreakStmt, ContinueStmt, GotoStmt>(stmt)) {
    const bool stays = (loops_ > 0 && !isa<GotoStmt>(stmt)) || (switches_ > 0 && isa<BreakStmt>(stmt));
    step->jumps = step->jumps || !stays;
    skips = true;
  } else if (isa<CompoundStmt, NullStmt, AttributedStmt>(stmt)) {
    for (const Stmt* child : stmt->children()) statement(child);
  } else if (isa<IfStmt, SwitchStmt, SwitchCase, LabelStmt, WhileStmt, DoStmt, CXXForRangeStmt>(stmt)) {
    branches(stmt);
  } else {
    if (const auto* handler = dyn_cast<CXXCatchStmt>(stmt);
        handler != nullptr && handler->getExceptionDecl() != nullptr) {
      const TermId at = new_object(handler->getCaughtType(), flow.variable(handler->getExceptionDecl()));
      step->flows.push_back({flow.somewhere(at), flow.foreign()});
    }
    unknown(stmt);
  }
}

}  // namespace acctune::frontend
