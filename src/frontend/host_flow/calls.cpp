#include "frontend/host_flow/effects.h"

#include <clang/AST/Attr.h>

namespace acctune::frontend {
namespace {

bool reads_a_clock(StringRef name) {
  return llvm::is_contained({"clock", "time", "times", "clock_gettime", "gettimeofday", "getrusage", "timespec_get",
                             "omp_get_wtime", "MPI_Wtime", "now", "__rdtsc", "__builtin_ia32_rdtsc"},
                            name);
}

constexpr int kDeepestAccessor = 3;

/// Null unless the function is `return EXPRESSION;`, and that names only constants and parameters, and changes none.
const Expr* accessor_result(const FunctionDecl* function) {
  const auto* body = dyn_cast_or_null<CompoundStmt>(function->getBody());
  const auto* returned = body != nullptr && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  if (returned == nullptr || returned->getRetValue() == nullptr || function->isVariadic() || function->isWeak() ||
      is_aggregate(function->getReturnType()) ||
      (method != nullptr && (method->isVirtual() || method->getParent()->isLambda())))
    return nullptr;
  std::set<const Stmt*> loaded;
  bool is_plain = true;
  for_each_node(returned->getRetValue(), [&](const Stmt* node) {
    if (const auto* read = dyn_cast<ImplicitCastExpr>(node);
        read != nullptr && read->getCastKind() == CK_LValueToRValue)
      loaded.insert(read->getSubExpr()->IgnoreParens());
    const auto* name = dyn_cast<DeclRefExpr>(node);
    const auto* member = dyn_cast<MemberExpr>(node);
    if (name != nullptr && isa<VarDecl>(name->getDecl()))
      is_plain = is_plain && isa<ParmVarDecl>(name->getDecl()) &&
                 (loaded.contains(name) || name->getDecl()->getType()->isReferenceType());
    is_plain = is_plain && !isa<LambdaExpr, StmtExpr, MaterializeTemporaryExpr, CompoundLiteralExpr>(node) &&
               (member == nullptr || !isa<VarDecl>(member->getMemberDecl()));
  });
  return is_plain ? returned->getRetValue() : nullptr;
}

}  // namespace

std::optional<TermId> Effects::expand_accessor(const FunctionDecl* callee, const Expr* object, Arguments arguments) {
  const FunctionDecl* definition = callee->getDefinition();
  const Expr* result = definition != nullptr && accessors_ < kDeepestAccessor ? accessor_result(definition) : nullptr;
  const auto is_copied = [](const Expr* given) { return given->isPRValue() && is_aggregate(given->getType()); };
  if (result == nullptr || arguments.size() != definition->getNumParams() ||
      std::ranges::any_of(arguments, is_copied) ||
      (!context_.getLangOpts().CPlusPlus && !definition->hasWrittenPrototype()))
    return std::nullopt;
  std::map<const ValueDecl*, TermId> given;
  if (object != nullptr) given[nullptr] = argument(object);
  for (size_t index = 0; index < arguments.size(); ++index)
    given[definition->getParamDecl(index)] = argument(arguments[index]);
  std::swap(given, given_);
  ++accessors_;
  const TermId returned = argument(result);
  --accessors_;
  std::swap(given, given_);
  return returned;
}

void Effects::name_callee(const FunctionDecl* callee, host::Call& made) {
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  const bool is_fixed =
      (method == nullptr || !method->isVirtual()) && !callee->isWeak() && !callee->hasAttr<AliasAttr>();
  const std::string name = callee->getNameAsString();
  made.name = '\'' + name + '\'';
  made.is_system = is_fixed && flow.is_system(callee);
  if (is_fixed) made.symbol = made.is_system ? name : flow.symbol(callee);
  if (made.is_system && reads_a_clock(name)) bar(made.name + " reads a clock");
  if (made.is_system && callee->isTemplateInstantiation()) flow.calls_system_templates = true;
  if (callee->hasAttr<ReturnsTwiceAttr>()) function_.has_labels = true;
  if (!made.is_system && (callee->isVariadic() || !is_fixed)) {
    for (size_t index = callee->getNumParams(); index < made.arguments.size(); ++index)
      step->flows.push_back({kNone, made.arguments[index]});
  }
}

TermId Effects::invoke(const FunctionDecl* callee, std::vector<TermId> leading, Arguments arguments) {
  host::Call made{.number = calls_++,
                  .name = "a function pointer",
                  .is_certain = conditions_ == 0 && loops_ == 0,
                  .arguments = std::move(leading)};
  made.texts.resize(made.arguments.size());
  for (const Expr* given : arguments) {
    // The callee has a copy of a record, and in C nothing else shows that.
    const bool is_copied = given->isPRValue() && is_aggregate(given->getType());
    made.arguments.push_back(is_copied ? temporary(given) : argument(given));
    made.texts.push_back(accessors_ == 0 ? flow.text_of(given) : "");
  }
  if (callee != nullptr) name_callee(callee, made);
  const TermId result = flow.term({Form::Result, ir::Type::Void, kNone, kNone, made.number});
  step->calls.push_back(std::move(made));
  return result;
}

std::optional<TermId> Effects::system_call(const FunctionDecl* callee, const Expr* object, Arguments arguments,
                                           TermId result) {
  std::optional<TermId> known;
  if (object == nullptr && result == kNone) known = library_call(callee, arguments);
  if (!known && object == nullptr) known = standard_call(callee, arguments, result);
  if (!known && object != nullptr) known = container_call(callee, object, arguments, result);
  if (!known && object != nullptr) known = pointer_call(callee, object, arguments, result);
  return known ? known : inert_call(callee, object, arguments, result);
}

TermId Effects::call(const CallExpr* expr, TermId result) {
  const FunctionDecl* callee = expr->getDirectCallee();
  Arguments arguments(expr->getArgs(), expr->getNumArgs());
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(callee);
  const Expr* object = nullptr;
  if (const auto* on_object = dyn_cast<CXXMemberCallExpr>(expr)) {
    object = on_object->getImplicitObjectArgument();
  } else if (method != nullptr && isa<CXXOperatorCallExpr>(expr) && !method->isExplicitObjectMemberFunction()) {
    object = arguments.front();
    arguments = arguments.subspan(1);
  }
  if (callee == nullptr || (method != nullptr && object != nullptr && method->isStatic())) return unknown(expr);

  if (method != nullptr && method->isTrivial() && object != nullptr && arguments.size() == 1) {
    const TermId from = address(arguments[0]);
    const TermId to = argument(object);
    copy(to, from, context_.getCanonicalTagType(method->getParent()));
    return to;
  }
  const std::optional<TermId> known = flow.is_system(callee) ? system_call(callee, object, arguments, result)
                                                             : expand_accessor(callee, object, arguments);
  if (known) {
    step->may_abort = step->may_abort || callee->isNoReturn();
    return *known;
  }
  std::vector<TermId> leading;
  if (object != nullptr) leading.push_back(argument(object));
  if (result != kNone) leading.push_back(result);
  const TermId returned = invoke(callee, std::move(leading), arguments);
  return expr->isGLValue() || !expr->getType()->isFloatingType() ? returned : kNone;
}

}  // namespace acctune::frontend
