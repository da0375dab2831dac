#include "frontend/host_flow/effects.h"

#include <clang/AST/Attr.h>

namespace acctune::frontend {
namespace {

bool reads_a_clock(StringRef name) {
  return llvm::is_contained({"clock", "time", "times", "clock_gettime", "gettimeofday", "getrusage", "timespec_get",
                             "omp_get_wtime", "MPI_Wtime", "now", "__rdtsc", "__builtin_ia32_rdtsc"},
                            name);
}

}  // namespace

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
    made.texts.push_back(flow.text_of(given));
  }
  if (callee != nullptr) name_callee(callee, made);
  const TermId result = flow.term({Form::Result, ir::Type::Void, kNone, kNone, made.number});
  step->calls.push_back(std::move(made));
  return result;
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
  if (flow.is_system(callee)) {
    std::optional<TermId> known;
    if (object != nullptr) known = container_call(callee, object, arguments, result);
    if (!known && result == kNone)
      known = object != nullptr ? iterator_call(callee, object, arguments) : library_call(callee, arguments);
    if (known) return *known;
  }
  std::vector<TermId> leading;
  if (object != nullptr) leading.push_back(argument(object));
  if (result != kNone) leading.push_back(result);
  const TermId returned = invoke(callee, std::move(leading), arguments);
  return expr->isGLValue() || !expr->getType()->isFloatingType() ? returned : kNone;
}

}  // namespace acctune::frontend
