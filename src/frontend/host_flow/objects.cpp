// How objects are made, copied and destroyed.
#include "frontend/host_flow/effects.h"

#include <clang/AST/Attr.h>

namespace acctune::frontend {

using host::Use;

bool holds_only_numbers(QualType type) {
  const clang::Type* element = type->getBaseElementTypeUnsafe();
  const RecordDecl* record = element->getAsRecordDecl();
  if (record == nullptr) return element->isArithmeticType() || element->isEnumeralType();
  return record->getDefinition() != nullptr && has_plain_members(record->getDefinition()) &&
         std::ranges::all_of(parts_of(record->getDefinition()), holds_only_numbers, &Part::type);
}

void Effects::store(TermId at, QualType type, TermId stored, std::string text) const {
  if (stored != kNone && !type->isFloatingType()) step->flows.push_back({at, stored, std::move(text)});
}

void Effects::copy_pointers(TermId to, TermId from, QualType type) {
  if (type->getBaseElementTypeUnsafe()->isFloatingType()) return;
  const RecordDecl* record = type->getAsRecordDecl();
  if (record != nullptr && has_plain_members(record)) {
    for (const Part& part : parts_of(record))
      copy_pointers(flow.member(to, part.offset), flow.member(from, part.offset), part.type);
  } else if (is_aggregate(type)) {
    step->flows.push_back({flow.somewhere(to), flow.load(flow.somewhere(from))});
  } else {
    store(to, type, load(from, type));
  }
}

void Effects::copy(TermId to, TermId from, QualType type) {
  access(to, flow.size_of(type), Use::Write);
  if (from == kNone) return;
  access(from, flow.size_of(type), Use::Read);
  copy_pointers(to, from, type);
}

void Effects::initialise_list(TermId at, QualType type, Arguments parts) {
  const RecordDecl* record = type->getAsRecordDecl();
  const std::vector<Part> members =
      record != nullptr && has_plain_members(record) ? parts_of(record) : std::vector<Part>();
  for (size_t index = 0; index < parts.size(); ++index) {
    const Expr* part = parts[index];
    if (part == nullptr) continue;
    if (members.size() == parts.size()) {
      initialise(flow.member(at, members[index].offset), members[index].type, part);
    } else {
      const QualType held = part->isGLValue() ? context_.getLValueReferenceType(part->getType()) : part->getType();
      initialise(is_aggregate(type) ? flow.somewhere(at) : at, held, part);
    }
  }
}

void Effects::initialise(TermId at, QualType type, const Expr* expr) {
  expr = expr->IgnoreParens();
  const auto* conversion = dyn_cast<CastExpr>(expr);
  if (type->isReferenceType()) {
    store(at, context_.VoidPtrTy, address(expr));
    access(at, sizeof(void*), Use::Write);
  } else if (const auto* full = dyn_cast<FullExpr>(expr)) {
    initialise(at, type, full->getSubExpr());
  } else if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(expr)) {
    initialise(at, type, bound->getSubExpr());
  } else if (const auto* list = dyn_cast<InitListExpr>(expr)) {
    access(at, flow.size_of(type), Use::Write);
    if (list->hasArrayFiller()) initialise_list(at, type, std::array{list->getArrayFiller()});
    initialise_list(at, list->isTransparent() ? context_.IntTy : type, {list->getInits(), list->getNumInits()});
  } else if (const auto* parenthesised = dyn_cast<CXXParenListInitExpr>(expr)) {
    initialise_list(at, type, parenthesised->getInitExprs());
  } else if (const auto* lambda = dyn_cast<LambdaExpr>(expr)) {
    initialise_list(at, type, {lambda->capture_init_begin(), lambda->capture_init_end()});
  } else if (const auto* construction = dyn_cast<CXXConstructExpr>(expr)) {
    construct(at, construction);
  } else if (!is_aggregate(type)) {
    const TermId stored = value(expr);
    access(at, flow.size_of(type), Use::Write);
    store(at, type, stored, flow.text_of(expr));
  } else if (conversion != nullptr && conversion->getSubExpr()->isPRValue() &&
             is_aggregate(conversion->getSubExpr()->getType())) {
    initialise(at, type, conversion->getSubExpr());
  } else if (isa<CallExpr>(expr) && expr->isPRValue()) {
    call(cast<CallExpr>(expr), at);
  } else {
    copy(at, value(expr), type);
  }
}

void Effects::construct(TermId at, const CXXConstructExpr* construction) {
  const CXXConstructorDecl* constructor = construction->getConstructor();
  const QualType type = construction->getType();
  if (constructor->isTrivial()) {
    copy(at, construction->getNumArgs() > 0 ? address(construction->getArg(0)) : kNone, type);
    return;
  }
  const Arguments arguments(construction->getArgs(), construction->getNumArgs());
  if (construct_vector(at, construction) || construct_owner(at, construction) ||
      (is_inert(type) && inert_call(constructor, nullptr, arguments, at)))
    return;
  invoke(constructor, {type->isArrayType() ? flow.somewhere(at) : at}, arguments);
}

void Effects::destroy(TermId at, QualType type) {
  const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || record->hasTrivialDestructor()) return;
  if (type->isArrayType()) at = flow.somewhere(at);
  if (is_inert(type) ||
      (is_vector_of_numbers(context_, type) && container_element(context_, type).isTriviallyCopyableType(context_))) {
    access(flow.load(at), 0, Use::End);
  } else if (const QualType owned = owned_by(type); !owned.isNull()) {
    conditionally([&] { destroy(flow.somewhere(flow.load(at)), owned); });
    access(flow.load(at), 0, Use::End);
  } else {
    invoke(record->getDestructor(), {at}, {});
  }
}

TermId Effects::new_object(QualType type, int variable) {
  function_.locals.push_back(variable);
  const TermId at = flow.address(variable);
  host::Step* const current = std::exchange(step, cleanup);
  access(at, 0, Use::End);
  if (!type->isReferenceType()) destroy(at, type);
  step = current;
  return at;
}

TermId Effects::temporary(const Expr* expr) {
  const TermId at = new_object(expr->getType(), flow.temporary());
  initialise(at, expr->getType(), expr);
  // Unless a reference extends its life, it ends with its statement.
  destroy(at, expr->getType());
  return at;
}

void Effects::declare(const VarDecl* variable) {
  const QualType type = variable->getType();
  for (QualType part = type; !part.isNull() && part->isVariablyModifiedType(); part = element_of(context_, part)) {
    const VariableArrayType* array = context_.getAsVariableArrayType(part);
    if (array != nullptr && array->getSizeExpr() != nullptr) value(array->getSizeExpr());
  }
  const int id = flow.variable(variable);
  const TermId at = variable->hasLocalStorage() ? new_object(type, id) : flow.address(id);
  if (variable->hasInit()) initialise(at, type, variable->getInit());
  if (const auto* attribute = variable->getAttr<CleanupAttr>()) {
    host::Step* const current = std::exchange(step, cleanup);
    invoke(attribute->getFunctionDecl(), {at}, {});
    step = current;
  }
  if (const CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
      !variable->hasLocalStorage() && record != nullptr && record->hasDefinition() && !record->hasTrivialDestructor() &&
      !is_std_vector(type) && !is_inert(type)) {
    flow.called_back.insert(record->getDestructor());
    step->flows.push_back({kNone, at});
  }
}

TermId Effects::allocate(const CXXNewExpr* expr) {
  if (expr->getNumPlacementArgs() > 0 || !flow.is_system(expr->getOperatorNew())) return unknown(expr);
  may_throw("'new' may throw");
  TermId bytes = flow.constant(flow.size_of(expr->getAllocatedType()));
  if (const std::optional<const Expr*> count = expr->getArraySize())
    bytes = flow.term({Form::Multiply, ir::Type::Int64, value(*count), bytes});
  const TermId at = flow.allocation(bytes);
  if (const Expr* initialiser = expr->getInitializer()) initialise(at, initialiser->getType(), initialiser);
  return at;
}

void Effects::release(const CXXDeleteExpr* expr) {
  const TermId at = value(expr->getArgument());
  destroy(expr->isArrayForm() ? flow.somewhere(at) : at, expr->getDestroyedType());
  access(at, 0, Use::End);
  if (expr->getOperatorDelete() != nullptr && !flow.is_system(expr->getOperatorDelete()))
    invoke(expr->getOperatorDelete(), {at}, {});
}

void Effects::construct_members() {
  const auto* constructor = dyn_cast<CXXConstructorDecl>(declaration_);
  if (constructor == nullptr) return;
  for (const CXXCtorInitializer* initialiser : constructor->inits()) {
    const FieldDecl* field = initialiser->getMember();
    if (field != nullptr) {
      initialise(flow.member(self(), offset_of(field)), field->getType(), initialiser->getInit());
    } else {
      initialise(initialiser->isDelegatingInitializer() ? self() : flow.somewhere(self()),
                 initialiser->getInit()->getType(), initialiser->getInit());
    }
  }
}

void Effects::destroy_members() {
  const auto* destructor = dyn_cast<CXXDestructorDecl>(declaration_);
  if (destructor == nullptr) return;
  for (const Part& part : parts_of(destructor->getParent())) destroy(flow.member(self(), part.offset), part.type);
  if (destructor->getParent()->getNumVBases() > 0) bar("it destroys a virtual base");
}

}  // namespace acctune::frontend
