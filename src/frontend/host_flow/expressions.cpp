#include "frontend/host_flow/effects.h"

namespace acctune::frontend {
namespace {

using host::Use;

/// Looks through the nodes that only wrap another.
const Expr* unwrap(const Expr* expr) {
  expr = expr->IgnoreParens();
  if (const auto* full = dyn_cast<FullExpr>(expr)) return unwrap(full->getSubExpr());
  if (const auto* fallback = dyn_cast<CXXDefaultArgExpr>(expr)) return unwrap(fallback->getExpr());
  if (const auto* fallback = dyn_cast<CXXDefaultInitExpr>(expr)) return unwrap(fallback->getExpr());
  if (const auto* given = dyn_cast<SubstNonTypeTemplateParmExpr>(expr)) return unwrap(given->getReplacement());
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expr)) return unwrap(rewritten->getSemanticForm());
  return expr;
}

std::optional<Form> form_of(BinaryOperatorKind kind) {
  switch (kind) {
    case BO_Add: return Form::Add;
    case BO_Sub: return Form::Subtract;
    case BO_Mul: return Form::Multiply;
    case BO_Div: return Form::Divide;
    default: return std::nullopt;
  }
}

}  // namespace

void Effects::bar(std::string reason) const {
  if (step->barrier.empty()) step->barrier = std::move(reason);
}

void Effects::may_throw(std::string reason) const {
  if (step->throws.empty()) step->throws = std::move(reason);
}

void Effects::access(TermId address, std::int64_t bytes, Use use, std::string index) {
  const bool is_certain = conditions_ == 0 && uses_all_counters(address);
  const bool is_unguarded = is_certain && step->calls.empty() && !step->may_abort;
  for (host::Access& known : step->accesses) {
    if (known.address != address || known.bytes != bytes || known.use != use) continue;
    known.is_certain = known.is_certain || is_certain;
    known.is_unguarded = known.is_unguarded || is_unguarded;
    return;
  }
  step->accesses.push_back({address, bytes, use, is_certain, false, std::move(index), is_unguarded});
}

void Effects::touch(const Expr* place, TermId at, Use use) {
  // Such an access may be how the program signals to another thread.
  if (place->getType().isVolatileQualified() || place->getType()->isAtomicType())
    bar("it uses volatile or atomic data");
  const auto* subscript = dyn_cast<ArraySubscriptExpr>(unwrap(place));
  const bool is_odd = place->getObjectKind() != OK_Ordinary;
  access(at, is_odd ? 0 : flow.size_of(place->getType()), use,
         subscript != nullptr && accessors_ == 0 ? flow.text_of(subscript->getIdx()) : "");
}

TermId Effects::load(TermId at, QualType type) {
  if (is_aggregate(type)) return at;
  if (type->isFloatingType() || type->isBooleanType()) return kNone;
  return flow.load(at, scalar_type(context_, type).value_or(ir::Type::Void));
}

TermId Effects::read(const Expr* place) {
  if (const auto* name = dyn_cast<DeclRefExpr>(unwrap(place));
      name != nullptr && given_.contains(name->getDecl()) && !name->getDecl()->getType()->isReferenceType())
    return given_.at(name->getDecl());
  const TermId at = address(place);
  if (!place->getType()->isArrayType()) touch(place, at, Use::Read);
  if (const auto* name = dyn_cast<DeclRefExpr>(unwrap(place))) {
    if (const auto counter = counters_.find(dyn_cast<VarDecl>(name->getDecl())); counter != counters_.end())
      return counter->second;
  }
  return load(at, place->getType());
}

TermId Effects::unknown(const Stmt* node) {
  bar("it holds a construct that the analysis does not follow");
  for (const Stmt* child : node->children()) {
    if (const auto* expr = dyn_cast_or_null<Expr>(child)) {
      const TermId given = argument(expr);
      step->flows.push_back({kNone, given});
    } else {
      conditionally([&] { statement(child); });
    }
  }
  access(flow.foreign(), 0, Use::Read);
  access(flow.foreign(), 0, Use::Write);
  return flow.foreign();
}

TermId Effects::self() {
  if (const auto object = given_.find(nullptr); object != given_.end()) return object->second;
  if (this_variable == kNone) return flow.foreign();
  const TermId own = flow.load(flow.address(this_variable));
  references.insert(own);
  if (captured_this_ == nullptr) return own;
  const TermId field = flow.member(own, offset_of(captured_this_));
  return captured_this_->getType()->isPointerType() ? flow.load(field) : field;
}

TermId Effects::variable_address(const ValueDecl* declaration) {
  if (const auto referred = given_.find(declaration); referred != given_.end()) return referred->second;
  if (const FieldDecl* capture = captures_.lookup(declaration)) {
    const TermId field = flow.member(flow.load(flow.address(this_variable)), offset_of(capture));
    return capture->getType()->isReferenceType() ? flow.load(field) : field;
  }
  if (const auto* function = dyn_cast<FunctionDecl>(declaration)) {
    flow.called_back.insert(function);
    return kNone;
  }
  if (const auto* binding = dyn_cast<BindingDecl>(declaration); binding != nullptr && binding->getBinding() != nullptr)
    return address(binding->getBinding());
  const auto* variable = dyn_cast<VarDecl>(declaration);
  if (variable == nullptr) return flow.foreign();
  const TermId at = flow.address(flow.variable(variable));
  const bool is_indirect =
      variable->getType()->isReferenceType() || (isa<ParmVarDecl>(variable) && is_aggregate(variable->getType()));
  if (!is_indirect) return at;
  references.insert(flow.load(at));
  return flow.load(at);
}

TermId Effects::member_address(const MemberExpr* member) {
  const TermId record = member->isArrow() ? value(member->getBase()) : argument(member->getBase());
  const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (field == nullptr) return variable_address(member->getMemberDecl());
  const TermId at = flow.member(record, offset_of(field));
  return field->getType()->isReferenceType() ? flow.load(at) : at;
}

TermId Effects::operator_address(const Expr* expr) {
  if (const auto* unary = dyn_cast<UnaryOperator>(expr)) {
    if (unary->getOpcode() == UO_Deref) return value(unary->getSubExpr());
    return unary->isIncrementDecrementOp() ? step_by_one(unary) : flow.somewhere(argument(unary->getSubExpr()));
  }
  const auto* binary = cast<BinaryOperator>(expr);
  if (binary->isAssignmentOp()) return assign(binary);
  if (!binary->isCommaOp()) return unknown(binary);
  statement(binary->getLHS());
  return address(binary->getRHS());
}

TermId Effects::address(const Expr* expr) {
  expr = unwrap(expr);
  if (const auto* name = dyn_cast<DeclRefExpr>(expr)) {
    if (name->hasQualifier() || name->hasExplicitTemplateArgs()) qualified.insert(name->getDecl()->getCanonicalDecl());
    return variable_address(name->getDecl());
  }
  if (const auto* member = dyn_cast<MemberExpr>(expr)) {
    qualified.insert(member->getMemberDecl()->getCanonicalDecl());
    return member_address(member);
  }
  if (const auto* subscript = dyn_cast<ArraySubscriptExpr>(expr)) {
    const TermId base = argument(subscript->getBase());
    return flow.element(base, value(subscript->getIdx()), flow.size_of(expr->getType()));
  }
  if (isa<StringLiteral, PredefinedExpr>(expr)) return flow.constant(0);
  if (const auto* literal = dyn_cast<CompoundLiteralExpr>(expr)) return temporary(literal->getInitializer());
  if (const auto* held = dyn_cast<MaterializeTemporaryExpr>(expr)) return temporary(held->getSubExpr());
  if (!expr->isGLValue()) return value(expr);
  if (isa<UnaryOperator, BinaryOperator>(expr)) return operator_address(expr);
  if (const auto* conversion = dyn_cast<CastExpr>(expr)) return cast_value(conversion);
  if (const auto* called = dyn_cast<CallExpr>(expr)) return call(called);
  if (const auto* conditional = dyn_cast<AbstractConditionalOperator>(expr))
    return choice(conditional, [&](const Expr* branch) { return address(branch); });
  if (const auto known = opaque_values_.find(expr); known != opaque_values_.end()) return known->second;
  return unknown(expr);
}

TermId Effects::choice(const AbstractConditionalOperator* conditional,
                       llvm::function_ref<TermId(const Expr*)> evaluate) {
  if (const auto* shortened = dyn_cast<BinaryConditionalOperator>(conditional))
    opaque_values_[shortened->getOpaqueValue()] = argument(shortened->getCommon());
  value(conditional->getCond());
  TermId result = kNone;
  conditionally([&] {
    const TermId first = evaluate(conditional->getTrueExpr());
    result = flow.either(first, evaluate(conditional->getFalseExpr()));
  });
  return result;
}

TermId Effects::cast_value(const CastExpr* cast) {
  const Expr* operand = cast->getSubExpr();
  switch (cast->getCastKind()) {
    case CK_LValueToRValue:
    case CK_LValueToRValueBitCast: return read(operand);
    case CK_ArrayToPointerDecay:
    case CK_FunctionToPointerDecay: return address(operand);
    case CK_ToVoid: statement(operand); return kNone;
    case CK_NullToPointer: return flow.constant(0);
    case CK_DerivedToBase:
    case CK_UncheckedDerivedToBase:
    case CK_BaseToDerived:
    case CK_Dynamic: return flow.somewhere(argument(operand));
    case CK_IntegralToPointer: return flow.either(value(operand), flow.foreign());
    case CK_IntegralCast: break;
    default: {
      const TermId converted = argument(operand);
      const bool keeps_value =
          cast->isGLValue() || (!cast->getType()->isFloatingType() && !cast->getType()->isBooleanType());
      return keeps_value ? converted : kNone;
    }
  }
  const TermId converted = value(operand);
  const QualType from = operand->getType();
  const QualType to = cast->getType();
  const bool widens =
      flow.size_of(to) > flow.size_of(from) && (to->isSignedIntegerType() || from->isUnsignedIntegerType());
  if (widens || converted == kNone) return converted;
  return flow.term({Form::Convert, scalar_type(context_, to).value_or(ir::Type::Void), converted});
}

TermId Effects::step_by_one(const UnaryOperator* unary) {
  const Expr* place = unary->getSubExpr();
  const TermId at = address(place);
  touch(place, at, Use::Read);
  touch(place, at, Use::Write);
  if (const TermId old = load(at, place->getType()); old != kNone) step->flows.push_back({at, flow.somewhere(old)});
  return at;
}

TermId Effects::assign(const BinaryOperator* assignment) {
  const Expr* place = assignment->getLHS();
  const QualType type = place->getType();
  TermId stored = value(assignment->getRHS());
  const TermId at = address(place);
  if (is_aggregate(type)) {
    copy(at, stored, type);
    return at;
  }
  touch(place, at, Use::Write);
  std::string text = isa<DeclRefExpr>(unwrap(place)) && accessors_ == 0 ? flow.text_of(assignment->getRHS()) : "";
  if (assignment->isCompoundAssignmentOp()) {
    touch(place, at, Use::Read);
    stored = flow.somewhere(flow.either(load(at, type), stored));
    text.clear();
  }
  store(at, type, stored, std::move(text));
  return at;
}

TermId Effects::unary_value(const UnaryOperator* unary) {
  if (unary->getOpcode() == UO_AddrOf) return address(unary->getSubExpr());
  if (unary->isIncrementDecrementOp()) return flow.somewhere(load(step_by_one(unary), unary->getType()));
  const TermId operand = unary->getSubExpr()->isGLValue() ? read(unary->getSubExpr()) : value(unary->getSubExpr());
  if (operand == kNone || unary->getOpcode() == UO_LNot) return kNone;
  return unary->getOpcode() == UO_Plus ? operand : flow.somewhere(operand);
}

TermId Effects::arithmetic(const BinaryOperator* binary) {
  const TermId left = value(binary->getLHS());
  const TermId right = value(binary->getRHS());
  const QualType type = binary->getType();
  if (type->isFloatingType() || binary->isComparisonOp()) return kNone;
  if (type->isPointerType()) {
    const std::int64_t stride = flow.size_of(type->getPointeeType()) * (binary->getOpcode() == BO_Sub ? -1 : 1);
    return binary->getLHS()->getType()->isPointerType() ? flow.element(left, right, stride)
                                                        : flow.element(right, left, stride);
  }
  const std::optional<Form> form = form_of(binary->getOpcode());
  const std::optional<ir::Type> integer = scalar_type(context_, type);
  if (!form || !integer || left == kNone || right == kNone || binary->getLHS()->getType()->isPointerType()) {
    const TermId mixed = flow.either(left, right);
    return mixed == kNone ? kNone : flow.somewhere(mixed);
  }
  return flow.term({*form, *integer, left, right});
}

TermId Effects::binary_value(const BinaryOperator* binary) {
  if (binary->isAssignmentOp()) {
    const TermId result = load(assign(binary), binary->getType());
    return is_aggregate(binary->getType()) ? result : flow.either(result, kNone);
  }
  if (binary->isPtrMemOp()) return unknown(binary);
  if (!binary->isCommaOp() && !binary->isLogicalOp()) return arithmetic(binary);
  statement(binary->getLHS());
  if (binary->isCommaOp()) return value(binary->getRHS());
  conditionally([&] { value(binary->getRHS()); });
  return kNone;
}

TermId Effects::value(const Expr* expr) {
  expr = unwrap(expr);
  if (expr->isGLValue()) return read(expr);
  if (const auto known = opaque_values_.find(expr); known != opaque_values_.end()) return known->second;
  if (Expr::EvalResult folded; expr->getType()->isIntegralOrEnumerationType() && expr->EvaluateAsInt(folded, context_))
    return flow.constant(folded.Val.getInt().extOrTrunc(64).getExtValue());
  if (const auto* conversion = dyn_cast<CastExpr>(expr)) return cast_value(conversion);
  if (const auto* unary = dyn_cast<UnaryOperator>(expr)) return unary_value(unary);
  if (const auto* binary = dyn_cast<BinaryOperator>(expr)) return binary_value(binary);
  if (const auto* conditional = dyn_cast<AbstractConditionalOperator>(expr))
    return choice(conditional, [&](const Expr* branch) { return value(branch); });
  if (isa<FloatingLiteral, ImaginaryLiteral, ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXNullPtrLiteralExpr,
          GNUNullExpr, UnaryExprOrTypeTraitExpr, OffsetOfExpr, SourceLocExpr, NoInitExpr>(expr))
    return kNone;
  if (isa<CXXThisExpr>(expr)) return self();
  if (const auto* name = dyn_cast<DeclRefExpr>(expr)) return variable_address(name->getDecl());
  if (const auto* member = dyn_cast<MemberExpr>(expr)) return load(member_address(member), expr->getType());
  if (const auto* made = dyn_cast<CXXNewExpr>(expr)) return allocate(made);
  if (const auto* deleted = dyn_cast<CXXDeleteExpr>(expr)) {
    release(deleted);
    return kNone;
  }
  if (const auto* thrown = dyn_cast<CXXThrowExpr>(expr)) {
    may_throw("it throws");
    step->may_abort = true;
    if (thrown->getSubExpr() != nullptr) step->flows.push_back({kNone, argument(thrown->getSubExpr())});
    return kNone;
  }
  if (const auto* block = dyn_cast<StmtExpr>(expr); block != nullptr && expr->getType()->isVoidType()) {
    statement(block->getSubStmt());
    return kNone;
  }
  if (const auto* called = dyn_cast<CallExpr>(expr); called != nullptr && !is_aggregate(expr->getType()))
    return call(called);
  if (isa<CallExpr, CXXConstructExpr, CXXBindTemporaryExpr, InitListExpr, CXXParenListInitExpr, LambdaExpr>(expr))
    return load(temporary(expr), expr->getType());
  return unknown(expr);
}

}  // namespace acctune::frontend
