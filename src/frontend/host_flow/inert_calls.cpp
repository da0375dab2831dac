// Strings, streams, random numbers and their like: the parts of the C++ library that touch only what they are given.
#include "frontend/host_flow/effects.h"

namespace acctune::frontend {
namespace {

using host::Use;

/// A stream that is known only by a base class may run the user's code, unless it is std::cout or its kin.
bool is_inert_operand(const Expr* expr) {
  if (expr->isDefaultArgument()) return true;
  const Expr* inner = expr->IgnoreParenImpCasts();
  const QualType type = expr->getType();
  const auto* name = dyn_cast<DeclRefExpr>(inner);
  if (name != nullptr && name->getDecl()->isInStdNamespace()) return true;
  const auto* chained = dyn_cast<CXXOperatorCallExpr>(inner);
  if (chained != nullptr && llvm::is_contained({OO_LessLess, OO_GreaterGreater}, chained->getOperator()) &&
      chained->getDirectCallee() != nullptr && chained->getDirectCallee()->getLocation().isValid() &&
      chained->getDirectCallee()->getASTContext().getSourceManager().isInSystemHeader(
          chained->getDirectCallee()->getLocation()))
    return is_inert_operand(chained->getArg(0));
  const QualType held = type->isPointerType() ? type->getPointeeType() : QualType(type->getBaseElementTypeUnsafe(), 0);
  return held->isArithmeticType() || held->isEnumeralType() || is_inert(inner->getType());
}

}  // namespace

bool is_inert(QualType type) {
  const StringRef name = library_class(type);
  if (name == "basic_string") {
    const auto* instance = cast<ClassTemplateSpecializationDecl>(
        (type->isPointerType() ? type->getPointeeType() : type)->getAsCXXRecordDecl());
    return library_class(instance->getTemplateArgs()[2].getAsType()) == "allocator";
  }
  return name.ends_with("fstream") || name.ends_with("stringstream") || name.ends_with("_distribution") ||
         llvm::is_contained(
             {"_Setw", "_Setprecision", "_Setfill", "complex", "mersenne_twister_engine", "linear_congruential_engine",
              "runtime_error", "logic_error", "invalid_argument", "out_of_range", "domain_error"},
             name);
}

TermId Effects::use_inert(const Expr* operand) {
  const QualType type = operand->getType();
  if (operand->isDefaultArgument() || type->isFunctionPointerType() || type->isFunctionType()) return kNone;
  const TermId at = argument(operand);
  // The state of a stream is none of the program's data.
  const bool is_stream = library_class(type).contains("ios") || library_class(type).ends_with("stream");
  if (is_stream || (!operand->isGLValue() && !type->isPointerType() && !type->isRecordType())) return at;
  const bool follows = !operand->isGLValue() && type->isPointerType();
  const auto use = [&](TermId place, std::int64_t bytes, QualType used) {
    access(place, bytes, Use::Read);
    if (!used.isConstQualified()) access(place, bytes, Use::Write);
  };
  use(at, follows ? 0 : flow.size_of(type), follows ? type->getPointeeType() : type);
  if (library_class(type) == "basic_string" || (!follows && type->isPointerType())) use(flow.load(at), 0, type);
  return at;
}

std::optional<TermId> Effects::inert_call(const FunctionDecl* callee, const Expr* object, Arguments arguments,
                                          TermId result) {
  const QualType returned = callee->getReturnType();
  const bool has_inert_class = isa<CXXConstructorDecl>(callee) ||
                               (object != nullptr && object->IgnoreParenImpCasts()->getType()->isRecordType());
  const bool is_known_function =
      object == nullptr && callee->isInStdNamespace() &&
      (callee->isOverloadedOperator() || is_inert(returned) ||
       StringRef(callee->getNameAsString()).starts_with("sto") ||
       llvm::is_contained({"abs", "norm", "arg", "real", "imag", "getline"}, callee->getNameAsString()));
  std::vector<const Expr*> operands(arguments.begin(), arguments.end());
  if (object != nullptr) operands.insert(operands.begin(), object);
  if ((!has_inert_class && !is_known_function) || (returned->isRecordType() && !is_inert(returned)) ||
      !std::ranges::all_of(operands, is_inert_operand))
    return std::nullopt;

  may_throw(fmt::format("'{}' may throw", callee->getNameAsString()));
  TermId first = kNone;
  for (const Expr* operand : operands) {
    const TermId at = use_inert(operand);
    if (operand == operands.front()) first = at;
  }
  if (result != kNone) access(result, 0, Use::Write);
  if (!returned->isPointerType() && !returned->isReferenceType()) return kNone;
  if (returned.getNonReferenceType()->isRecordType()) return first;
  // It leads into a string, whose characters are known only as memory that has escaped.
  step->flows.push_back({kNone, first});
  return flow.foreign();
}

}  // namespace acctune::frontend
