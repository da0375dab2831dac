// Vectors, std::unique_ptr, iterators and the algorithms on numbers. Each of the three is taken to be just a pointer to
// its elements, which comes first in it.
#include "frontend/host_flow/effects.h"

namespace acctune::frontend {
namespace {

using host::Use;

QualType template_argument(QualType type, unsigned index) {
  const auto* instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  const bool has_it = instance != nullptr && index < instance->getTemplateArgs().size() &&
                      instance->getTemplateArgs()[index].getKind() == TemplateArgument::Type;
  return has_it ? instance->getTemplateArgs()[index].getAsType() : QualType();
}

bool is_iterator(QualType type) { return !type->isPointerType() && library_class(type) == "__normal_iterator"; }

bool leads_to_numbers(QualType type) {
  if (is_iterator(type)) type = template_argument(type, 0);
  return type->isPointerType() && type->getPointeeType()->isArithmeticType();
}

bool is_number(const Expr* expr) { return expr->getType()->isArithmeticType(); }

/// The first of its arguments that an algorithm writes through.
std::optional<size_t> first_written(StringRef name) {
  constexpr size_t kNever = 9;
  static const std::map<StringRef, size_t> table = {{"accumulate", kNever},
                                                    {"inner_product", kNever},
                                                    {"max_element", kNever},
                                                    {"min_element", kNever},
                                                    {"count", kNever},
                                                    {"find", kNever},
                                                    {"equal", kNever},
                                                    {"copy", 2},
                                                    {"copy_n", 2},
                                                    {"partial_sum", 2},
                                                    {"fill", 0},
                                                    {"fill_n", 0},
                                                    {"iota", 0},
                                                    {"sort", 0},
                                                    {"reverse", 0},
                                                    {"swap_ranges", 0}};
  const auto found = table.find(name);
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

StringRef library_class(QualType type) {
  const CXXRecordDecl* record = (type->isPointerType() ? type->getPointeeType() : type)->getAsCXXRecordDecl();
  if (record == nullptr || record->getIdentifier() == nullptr) return {};
  return record->isInStdNamespace() || record->getName() == "__normal_iterator" ? record->getName() : StringRef();
}

bool is_vector_of_numbers(const ASTContext& context, QualType type) {
  return is_std_vector(type) && holds_only_numbers(container_element(context, type));
}

QualType owned_by(QualType type) {
  if (type->isPointerType() || library_class(type) != "unique_ptr" ||
      library_class(template_argument(type, 1)) != "default_delete")
    return {};
  return {template_argument(type, 0)->getBaseElementTypeUnsafe(), 0};
}

TermId Effects::held_pointer(TermId holder) {
  access(holder, sizeof(void*), Use::Read);
  return flow.load(holder);
}

TermId Effects::pointer_in(const Expr* expr) {
  return is_iterator(expr->getType()) ? held_pointer(argument(expr)) : value(expr);
}

void Effects::may_allocate(QualType container, std::string what) const {
  const QualType element = container_element(context_, container);
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  const bool constructs = record != nullptr && !is_inert(element) &&
                          (!element.isTriviallyCopyableType(context_) || record->hasUserProvidedDefaultConstructor());
  if (constructs || library_class(template_argument(container, 1)) != "allocator")
    bar(what + " calls constructors or an allocator of the program's");
  may_throw(std::move(what) + " may throw");
}

void Effects::swap(const Expr* first, const Expr* second, QualType type) {
  const TermId one = argument(first);
  const TermId other = argument(second);
  if (!type.isTriviallyCopyableType(context_)) type = context_.VoidPtrTy;
  copy(one, other, type);
  copy(other, one, type);
}

std::optional<TermId> Effects::algorithm_call(StringRef name, Arguments arguments, TermId result) {
  const std::optional<size_t> written = first_written(name);
  const auto is_plain = [](const Expr* expr) { return is_number(expr) || leads_to_numbers(expr->getType()); };
  if (!written || !std::ranges::all_of(arguments, is_plain)) return std::nullopt;
  TermId any = kNone;
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (is_number(arguments[index])) {
      read_argument(arguments[index]);
      continue;
    }
    const TermId pointer = pointer_in(arguments[index]);
    access(pointer, 0, Use::Read);
    if (index >= *written) access(pointer, 0, Use::Write);
    any = flow.either(any, pointer);
  }
  if (result != kNone) store(result, context_.VoidPtrTy, flow.somewhere(any));
  return flow.somewhere(any);
}

std::optional<TermId> Effects::standard_call(const FunctionDecl* callee, Arguments arguments, TermId result) {
  const std::string name = callee->getNameAsString();
  if (callee->isOverloadedOperator() && arguments.size() == 2 && is_iterator(arguments[0]->getType()) &&
      callee->getReturnType()->isIntegerType()) {
    for (const Expr* given : arguments) read_argument(given);
    return kNone;
  }
  if (!callee->isInStdNamespace() || arguments.empty()) return std::nullopt;
  if (arguments.size() == 1 && llvm::is_contained({"move", "forward", "addressof", "as_const"}, name))
    return argument(arguments[0]);
  if (const QualType owned = name == "make_unique" ? owned_by(callee->getReturnType()) : QualType();
      !owned.isNull() && owned->isArithmeticType() && template_argument(callee->getReturnType(), 0)->isArrayType()) {
    may_throw("'make_unique' may throw");
    const TermId elements = flow.allocation(
        flow.term({Form::Multiply, ir::Type::Int64, value(arguments[0]), flow.constant(flow.size_of(owned))}));
    store(result, context_.VoidPtrTy, elements);
    access(result, sizeof(void*), Use::Write);
    access(elements, 0, Use::Write);
    return kNone;
  }
  const QualType type = arguments[0]->getType();
  if (name == "swap" && arguments.size() == 2 && !type->isArrayType() &&
      (type.isTriviallyCopyableType(context_) || is_vector_of_numbers(context_, type) || !owned_by(type).isNull())) {
    swap(arguments[0], arguments[1], type);
    return kNone;
  }
  if (!llvm::is_contained({"min", "max", "clamp"}, name) || !std::ranges::all_of(arguments, is_number))
    return algorithm_call(name, arguments, result);
  TermId picked = kNone;
  for (const Expr* given : arguments) {
    const TermId at = address(given);
    access(at, flow.size_of(type), Use::Read);
    picked = flow.either(picked, at);
  }
  return picked;
}

bool Effects::construct_vector(TermId at, const CXXConstructExpr* construction) {
  const QualType type = construction->getType();
  if (!is_vector_of_numbers(context_, type)) return false;
  std::vector<const Expr*> given;
  std::ranges::copy_if(construction->arguments(), std::back_inserter(given), std::not_fn(&Expr::isDefaultArgument));
  const bool copies = construction->getConstructor()->isCopyOrMoveConstructor();
  if (!copies && !std::ranges::all_of(given, is_number)) return false;
  may_allocate(type, "making a std::vector");
  TermId bytes = kNone;
  if (copies) {
    const TermId other = address(given[0]);
    access(held_pointer(other), 0, Use::Read);
    if (construction->getConstructor()->isMoveConstructor()) {
      copy(at, other, context_.VoidPtrTy);
      access(other, sizeof(void*), Use::Write);
      return true;
    }
  } else if (!given.empty()) {
    const TermId size = flow.constant(flow.size_of(container_element(context_, type)));
    bytes = flow.term({Form::Multiply, ir::Type::Int64, value(given[0]), size});
    for (const Expr* expr : std::span(given).subspan(1)) read_argument(expr);
  }
  const TermId elements = flow.allocation(bytes);
  store(at, context_.VoidPtrTy, elements);
  access(at, flow.size_of(type), Use::Write);
  access(elements, 0, Use::Write);
  return true;
}

bool Effects::construct_owner(TermId at, const CXXConstructExpr* construction) {
  const Expr* given = construction->getNumArgs() == 1 ? construction->getArg(0) : nullptr;
  if (owned_by(construction->getType()).isNull() || given == nullptr) return false;
  if (construction->getConstructor()->isMoveConstructor()) {
    const TermId other = address(given);
    copy(at, other, context_.VoidPtrTy);
    access(other, sizeof(void*), Use::Write);
    return true;
  }
  if (!given->getType()->isPointerType()) return false;
  store(at, context_.VoidPtrTy, value(given));
  access(at, sizeof(void*), Use::Write);
  return true;
}

std::optional<TermId> Effects::change_vector(StringRef name, const Expr* object, QualType type, Arguments arguments) {
  if (name == "swap") {
    swap(object, arguments[0], type);
    return kNone;
  }
  const bool assigns = name == "operator=" && is_std_vector(arguments[0]->getType());
  const auto is_element = [](const Expr* expr) { return holds_only_numbers(expr->getType()); };
  const bool grows = llvm::is_contained({"resize", "push_back", "assign", "reserve", "clear", "pop_back"}, name) ||
                     (name == "emplace_back" && container_element(context_, type)->isArithmeticType());
  if (!assigns && (!grows || !std::ranges::all_of(arguments, is_element))) return std::nullopt;
  may_allocate(type, fmt::format("'{}'", name));
  const TermId at = argument(object);
  const TermId data = held_pointer(at);
  if (assigns) {
    const TermId other = address(arguments[0]);
    access(held_pointer(other), 0, Use::Read);
    if (arguments[0]->isXValue()) {
      copy(at, other, context_.VoidPtrTy);
      access(other, sizeof(void*), Use::Write);
    }
  } else {
    for (const Expr* given : arguments) read_argument(given);
  }
  store(at, context_.VoidPtrTy, flow.allocation(kNone));
  access(at, flow.size_of(type), Use::Write);
  for (const Use use : {Use::Read, Use::Write, Use::End}) access(data, 0, use);
  return assigns ? at : flow.somewhere(data);
}

std::optional<TermId> Effects::container_call(const FunctionDecl* callee, const Expr* object, Arguments arguments,
                                              TermId result) {
  const QualType type = object->getType()->isPointerType() ? object->getType()->getPointeeType() : object->getType();
  const QualType element = container_element(context_, type);
  if (element.isNull()) return std::nullopt;
  const std::string name = callee->getNameAsString();
  const bool measures = llvm::is_contained({"size", "empty", "capacity"}, name);
  const bool finds_last = llvm::is_contained({"back", "end", "cend"}, name);
  if (!measures && !finds_last && !llvm::is_contained({"operator[]", "at", "data", "front", "begin", "cbegin"}, name))
    return is_vector_of_numbers(context_, type) ? change_vector(name, object, type, arguments) : std::nullopt;

  const TermId at = argument(object);
  const TermId data = is_std_vector(type) ? held_pointer(at) : at;
  if (name == "at") {
    may_throw("'at' may throw");
    step->may_abort = true;
  }
  if (measures) return kNone;
  if (!arguments.empty()) return flow.element(data, value(arguments[0]), flow.size_of(element));
  const TermId place = finds_last ? flow.somewhere(data) : data;
  if (result != kNone) store(result, context_.VoidPtrTy, place);
  return place;
}

std::optional<TermId> Effects::pointer_call(const FunctionDecl* callee, const Expr* object, Arguments arguments,
                                            TermId result) {
  const QualType owned = owned_by(object->getType());
  if (owned.isNull() && !is_iterator(object->getType())) return std::nullopt;
  const OverloadedOperatorKind kind = callee->getOverloadedOperator();
  const std::string name = callee->getNameAsString();
  if (kind == OO_Star || kind == OO_Arrow || name == "get") return held_pointer(argument(object));
  if (name == "swap") {
    swap(object, arguments[0], object->getType());
    return kNone;
  }
  if (kind == OO_Subscript) {
    const TermId pointer = held_pointer(argument(object));
    return flow.element(pointer, value(arguments[0]), flow.size_of(callee->getReturnType().getNonReferenceType()));
  }
  if (!llvm::is_contained({OO_PlusPlus, OO_MinusMinus, OO_Plus, OO_Minus}, kind)) return std::nullopt;
  const TermId at = argument(object);
  const TermId moved = flow.somewhere(held_pointer(at));
  for (const Expr* given : arguments) read_argument(given);
  for (const TermId changed : {result, kind == OO_PlusPlus || kind == OO_MinusMinus ? at : kNone}) {
    if (changed == kNone) continue;
    store(changed, context_.VoidPtrTy, moved);
    access(changed, sizeof(void*), Use::Write);
  }
  return at;
}

}  // namespace acctune::frontend
