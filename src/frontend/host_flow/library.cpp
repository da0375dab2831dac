// The functions of the C and C++ libraries whose effects on the program's memory are known.
#include <clang/Basic/Builtins.h>

#include "frontend/host_flow/effects.h"

namespace acctune::frontend {
namespace {

using host::Use;

/// For each argument: r if what it points to is read, w if that may be written too, - if neither. The last repeats.
std::optional<StringRef> uses_of(StringRef name) {
  static const std::map<StringRef, StringRef> table = {
      {"printf", "r"},  {"fprintf", "-r"}, {"puts", "r"},     {"fputs", "r-"},        {"putchar", "-"},
      {"fputc", "-"},   {"putc", "-"},     {"fflush", "-"},   {"fwrite", "r-"},       {"perror", "r"},
      {"fopen", "r"},   {"fclose", "-"},   {"sprintf", "wr"}, {"snprintf", "wr"},     {"fread", "w-"},
      {"fgets", "w-"},  {"scanf", "rw"},   {"fscanf", "-rw"}, {"sscanf", "rrw"},      {"atoi", "r"},
      {"atol", "r"},    {"atoll", "r"},    {"atof", "r"},     {"getenv", "r"},        {"strlen", "r"},
      {"strcmp", "r"},  {"strncmp", "r"},  {"memcmp", "r"},   {"strcpy", "wr"},       {"strncpy", "wr"},
      {"strcat", "wr"}, {"rand", "-"},     {"srand", "-"},    {"random", "-"},        {"srandom", "-"},
      {"drand48", "-"}, {"srand48", "-"},  {"lrand48", "-"},  {"rand_r", "w"},        {"abort", "-"},
      {"sincos", "w"},  {"frexp", "w"},    {"modf", "w"},     {"__assert_fail", "-"}, {"unreachable", "-"},
      {"prefetch", "-"}};
  const auto found = table.find(name);
  return found != table.end() ? std::optional(found->second) : std::nullopt;
}

bool takes_only_numbers(const FunctionDecl* function) {
  return function->getReturnType()->isArithmeticType() &&
         std::ranges::all_of(function->parameters(),
                             [](const auto* parameter) { return parameter->getType()->isArithmeticType(); });
}

bool is_mathematical(const FunctionDecl* function) {
  if (!takes_only_numbers(function)) return false;
  const ASTContext& context = function->getASTContext();
  const unsigned builtin = function->getBuiltinID();
  if (builtin != 0 &&
      (context.BuiltinInfo.isConst(builtin) || context.BuiltinInfo.isConstWithoutErrnoAndExceptions(builtin) ||
       context.BuiltinInfo.isConstWithoutExceptions(builtin)))
    return true;
  const SourceManager& sources = context.getSourceManager();
  const StringRef header = sources.getFilename(sources.getExpansionLoc(function->getLocation())).rsplit('/').second;
  return llvm::is_contained({"math.h", "mathcalls.h", "cmath", "std_abs.h", "limits"}, header);
}

StringRef class_name(QualType type) {
  const CXXRecordDecl* record = (type->isPointerType() ? type->getPointeeType() : type)->getAsCXXRecordDecl();
  return record != nullptr && record->getIdentifier() != nullptr ? record->getName() : StringRef();
}

bool is_vector_of_numbers(const ASTContext& context, QualType type) {
  return is_std_vector(type) && holds_only_numbers(container_element(context, type));
}

bool is_printable(const Expr* expr) {
  const QualType type = expr->getType();
  return type->isArithmeticType() || (type->isPointerType() && type->getPointeeType()->isCharType()) ||
         (type->isFunctionPointerType() && isa<DeclRefExpr>(expr->IgnoreImplicit()) &&
          cast<DeclRefExpr>(expr->IgnoreImplicit())->getDecl()->isInStdNamespace());
}

/// std::cout and its kin, or what writing to one returns. Other streams may run the user's code.
bool is_standard_stream(const Expr* expr) {
  expr = expr->IgnoreParenImpCasts();
  if (const auto* chained = dyn_cast<CXXOperatorCallExpr>(expr))
    return chained->getOperator() == OO_LessLess && is_standard_stream(chained->getArg(0));
  const auto* name = dyn_cast<DeclRefExpr>(expr);
  return name != nullptr && name->getDecl()->isInStdNamespace() && class_name(name->getType()) == "basic_ostream";
}

}  // namespace

void Effects::read_argument(const Expr* expr) {
  if (expr->getType()->isFunctionPointerType()) return;
  const TermId given = argument(expr);
  if (expr->isGLValue()) {
    access(given, flow.size_of(expr->getType()), Use::Read);
  } else if (expr->getType()->isPointerType()) {
    access(given, 0, Use::Read);
  }
}

std::optional<TermId> Effects::memory_call(StringRef name, Arguments arguments) {
  const auto takes = [&](StringRef wanted, size_t count) { return name == wanted && arguments.size() == count; };
  if (takes("malloc", 1)) return flow.allocation(value(arguments[0]));
  if (takes("aligned_alloc", 2) || takes("memalign", 2)) {
    value(arguments[0]);
    return flow.allocation(value(arguments[1]));
  }
  if (takes("calloc", 2)) {
    const TermId count = value(arguments[0]);
    const TermId made = flow.allocation(flow.term({Form::Multiply, ir::Type::Int64, count, value(arguments[1])}));
    access(made, 0, Use::Write);
    return made;
  }
  if (takes("posix_memalign", 3)) {
    const TermId at = value(arguments[0]);
    value(arguments[1]);
    store(at, context_.VoidPtrTy, flow.allocation(value(arguments[2])));
    access(at, sizeof(void*), Use::Write);
    return kNone;
  }
  if (takes("free", 1)) {
    access(value(arguments[0]), 0, Use::End);
    return kNone;
  }
  if (takes("realloc", 2)) {
    const TermId old = value(arguments[0]);
    const TermId made = flow.allocation(value(arguments[1]));
    access(old, 0, Use::Read);
    access(old, 0, Use::End);
    access(made, 0, Use::Write);
    step->flows.push_back({flow.somewhere(made), flow.load(flow.somewhere(old))});
    return made;
  }
  if (!takes("memset", 3) && !takes("memcpy", 3) && !takes("memmove", 3)) return std::nullopt;
  const TermId to = value(arguments[0]);
  const TermId from = value(arguments[1]);
  const TermId last = flow.term({Form::Subtract, ir::Type::Int64, value(arguments[2]), flow.constant(1)});
  const TermId each = flow.term({Form::Counter, ir::Type::Int64, flow.constant(0), last, kNone});
  access(flow.element(to, each, 1), 1, Use::Write);
  if (name != "memset") {
    access(flow.element(from, each, 1), 1, Use::Read);
    step->flows.push_back({flow.somewhere(to), flow.load(flow.somewhere(from))});
  }
  return to;
}

std::optional<TermId> Effects::standard_call(const FunctionDecl* callee, Arguments arguments) {
  const std::string name = callee->getNameAsString();
  const bool compares =
      callee->isOverloadedOperator() && arguments.size() == 2 && callee->getReturnType()->isBooleanType();
  if (compares && class_name(arguments[0]->getType()) == "__normal_iterator") {
    for (const Expr* given : arguments) read_argument(given);
    return kNone;
  }
  if (!callee->isInStdNamespace()) return std::nullopt;
  if (arguments.size() == 1 && llvm::is_contained({"move", "forward", "addressof", "as_const"}, name))
    return argument(arguments[0]);
  if (arguments.size() != 2) return std::nullopt;
  if (name == "operator<<") return iterator_call(callee, arguments[0], arguments.subspan(1));
  const QualType type = arguments[0]->getType();
  const bool picks = (name == "min" || name == "max") && type->isArithmeticType();
  if (!picks && (name != "swap" || (!type->isScalarType() && !is_vector_of_numbers(context_, type))))
    return std::nullopt;
  const TermId first = address(arguments[0]);
  const TermId second = address(arguments[1]);
  if (picks) {
    for (const TermId at : {first, second}) access(at, flow.size_of(type), Use::Read);
    return flow.either(first, second);
  }
  const QualType swapped = type->isScalarType() ? type : context_.VoidPtrTy;
  copy(first, second, swapped);
  copy(second, first, swapped);
  return kNone;
}

std::optional<TermId> Effects::library_call(const FunctionDecl* callee, Arguments arguments) {
  const std::string whole_name = callee->getNameAsString();
  StringRef name = whole_name;
  name.consume_front("__builtin_");
  if (is_mathematical(callee)) {
    for (const Expr* given : arguments) value(given);
    return kNone;
  }
  if (!callee->isExternC() && callee->getBuiltinID() == 0) return standard_call(callee, arguments);
  if (callee->isInStdNamespace() && !callee->isExternC()) return standard_call(callee, arguments);
  if (const std::optional<TermId> result = memory_call(name, arguments)) return result;
  if (name.starts_with("acc_")) {
    bar(fmt::format("it calls '{}'", whole_name));
    for (const Expr* given : arguments) {
      const TermId at = value(given);
      if (!given->getType()->isPointerType()) continue;
      step->items.push_back({.base = at});
      access(at, 0, Use::Read);
      access(at, 0, Use::Write);
    }
    return flow.foreign();
  }
  return tabled_call(callee, name, arguments);
}

std::optional<TermId> Effects::tabled_call(const FunctionDecl* callee, StringRef name, Arguments arguments) {
  // These store where they stopped reading, unless they are given a null pointer for that.
  const bool is_plain_conversion =
      name.starts_with("strto") && arguments.size() > 1 && name != "strtok" &&
      arguments[1]->isNullPointerConstant(flow.program.context(), Expr::NPC_NeverValueDependent) != Expr::NPCK_NotNull;
  const std::optional<StringRef> uses = is_plain_conversion ? "r-" : uses_of(name);
  if (!uses) return std::nullopt;
  step->prints = step->prints || name.contains("print") || name.contains("put");
  TermId result = kNone;
  for (size_t index = 0; index < arguments.size(); ++index) {
    const TermId at = value(arguments[index]);
    const char use = (*uses)[std::min(index, uses->size() - 1)];
    const QualType pointee = arguments[index]->getType()->getPointeeType();
    if (use == '-' || pointee.isNull()) continue;
    if (index == 0) result = at;
    access(at, 0, Use::Read);
    // %n writes through a pointer to an integer.
    if (use == 'w' || (name.ends_with("printf") && !pointee->isCharType())) access(at, 0, Use::Write);
  }
  return callee->getReturnType()->isPointerType() ? flow.either(result, flow.foreign()) : kNone;
}

TermId Effects::vector_data(TermId vector) {
  access(vector, sizeof(void*), Use::Read);
  return flow.load(vector);
}

/// A vector is taken to be just its pointer to its elements, which comes first in it.
bool Effects::construct_vector(TermId at, const CXXConstructExpr* construction) {
  const QualType type = construction->getType();
  if (!is_vector_of_numbers(context_, type)) return false;
  std::vector<const Expr*> given;
  std::ranges::copy_if(construction->arguments(), std::back_inserter(given), std::not_fn(&Expr::isDefaultArgument));
  const bool copies = construction->getConstructor()->isCopyOrMoveConstructor();
  if (!copies && !std::ranges::all_of(given, [](const Expr* expr) { return expr->getType()->isArithmeticType(); }))
    return false;
  bar("making a std::vector may throw");
  TermId bytes = kNone;
  if (copies) {
    const TermId other = address(given[0]);
    access(vector_data(other), 0, Use::Read);
    if (construction->getConstructor()->isMoveConstructor()) {
      copy(at, other, context_.VoidPtrTy);
      access(other, sizeof(void*), Use::Write);
      return true;
    }
  } else if (!given.empty()) {
    const TermId size = flow.constant(flow.size_of(container_element(context_, type)));
    bytes = flow.term({Form::Multiply, ir::Type::Int64, value(given[0]), size});
    for (const Expr* expr : given) read_argument(expr);
  }
  const TermId elements = flow.allocation(bytes);
  store(at, context_.VoidPtrTy, elements);
  access(at, flow.size_of(type), Use::Write);
  access(elements, 0, Use::Write);
  return true;
}

std::optional<TermId> Effects::container_call(const FunctionDecl* callee, const Expr* object, Arguments arguments,
                                              TermId result) {
  const QualType type = object->getType()->isPointerType() ? object->getType()->getPointeeType() : object->getType();
  const QualType element = container_element(context_, type);
  const std::string name = callee->getNameAsString();
  const bool finds =
      llvm::is_contained({"operator[]", "at", "data", "front", "back", "begin", "end", "size", "empty"}, name);
  const bool is_vector = is_vector_of_numbers(context_, type);
  const bool grows =
      is_vector && llvm::is_contained({"resize", "push_back", "assign", "reserve", "clear"}, name) &&
      std::ranges::all_of(arguments, [](const Expr* expr) { return expr->getType()->isArithmeticType(); });
  const bool swaps = is_vector && name == "swap";
  if (element.isNull() || (!finds && !grows && !swaps)) return std::nullopt;

  const TermId at = argument(object);
  const TermId data = is_std_vector(type) ? vector_data(at) : at;
  if (name == "at" || grows) bar(fmt::format("'{}' may throw", name));
  if (swaps) {
    const TermId other = address(arguments[0]);
    copy(at, other, context_.VoidPtrTy);
    copy(other, at, context_.VoidPtrTy);
  } else if (grows) {
    for (const Expr* given : arguments) read_argument(given);
    store(at, context_.VoidPtrTy, flow.allocation(kNone));
    access(at, flow.size_of(type), Use::Write);
    for (const Use use : {Use::Read, Use::Write}) access(data, 0, use);
  }
  if (!finds || name == "size" || name == "empty") return kNone;
  if (!arguments.empty()) return flow.element(data, value(arguments[0]), flow.size_of(element));
  const TermId place = name == "back" || name == "end" ? flow.somewhere(data) : data;
  if (result != kNone) store(result, context_.VoidPtrTy, place);
  return place;
}

std::optional<TermId> Effects::iterator_call(const FunctionDecl* callee, const Expr* object, Arguments arguments) {
  const OverloadedOperatorKind kind = callee->getOverloadedOperator();
  if (kind == OO_LessLess && is_standard_stream(object) && is_printable(arguments[0])) {
    argument(object);
    read_argument(arguments[0]);
    return flow.foreign();
  }
  if (class_name(object->getType()) != "__normal_iterator" || !arguments.empty()) return std::nullopt;
  if (kind != OO_Star && kind != OO_PlusPlus) return std::nullopt;
  const TermId at = argument(object);
  if (kind == OO_Star) return vector_data(at);
  store(at, context_.VoidPtrTy, flow.somewhere(vector_data(at)));
  access(at, sizeof(void*), Use::Write);
  return at;
}

}  // namespace acctune::frontend
