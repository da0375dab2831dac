// The functions of the C library whose effects on the program's memory are known.
#include <clang/Basic/Builtins.h>

#include "frontend/host_flow/effects.h"

namespace acctune::frontend {
namespace {

using host::Use;

/// For each argument: r if what it points to is read, w if that may be written too, - if neither. The last repeats.
std::optional<StringRef> uses_of(StringRef name) {
  static const std::map<StringRef, StringRef> table = {{"printf", "r"},
                                                       {"fprintf", "-r"},
                                                       {"puts", "r"},
                                                       {"fputs", "r-"},
                                                       {"putchar", "-"},
                                                       {"fputc", "-"},
                                                       {"putc", "-"},
                                                       {"fflush", "-"},
                                                       {"fwrite", "r-"},
                                                       {"perror", "r"},
                                                       {"fopen", "r"},
                                                       {"fclose", "-"},
                                                       {"sprintf", "wr"},
                                                       {"snprintf", "wr"},
                                                       {"fread", "w-"},
                                                       {"fgets", "w-"},
                                                       {"scanf", "rw"},
                                                       {"fscanf", "-rw"},
                                                       {"sscanf", "rrw"},
                                                       {"atoi", "r"},
                                                       {"atol", "r"},
                                                       {"atoll", "r"},
                                                       {"atof", "r"},
                                                       {"getenv", "r"},
                                                       {"strlen", "r"},
                                                       {"strcmp", "r"},
                                                       {"strncmp", "r"},
                                                       {"memcmp", "r"},
                                                       {"strcpy", "wr"},
                                                       {"strncpy", "wr"},
                                                       {"strcat", "wr"},
                                                       {"rand", "-"},
                                                       {"srand", "-"},
                                                       {"random", "-"},
                                                       {"srandom", "-"},
                                                       {"drand48", "-"},
                                                       {"srand48", "-"},
                                                       {"lrand48", "-"},
                                                       {"rand_r", "w"},
                                                       {"abort", "-"},
                                                       {"sincos", "w"},
                                                       {"frexp", "w"},
                                                       {"modf", "w"},
                                                       {"__assert_fail", "-"},
                                                       {"unreachable", "-"},
                                                       {"prefetch", "-"},
                                                       {"fseek", "-"},
                                                       {"ftell", "-"},
                                                       {"rewind", "-"},
                                                       {"feof", "-"},
                                                       {"ferror", "-"},
                                                       {"fgetc", "-"},
                                                       {"getc", "-"},
                                                       {"strchr", "r"},
                                                       {"strrchr", "r"},
                                                       {"strstr", "r"},
                                                       {"strncat", "wr"},
                                                       {"strerror", "-"},
                                                       {"mkdir", "r"},
                                                       {"remove", "r"},
                                                       {"rename", "r"},
                                                       {"erand48", "w"},
                                                       {"sincosf", "w"},
                                                       {"frexpf", "w"},
                                                       {"modff", "w"},
                                                       {"__errno_location", "-"},
                                                       {"omp_get_max_threads", "-"}};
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

std::optional<TermId> Effects::library_call(const FunctionDecl* callee, Arguments arguments) {
  const std::string whole_name = callee->getNameAsString();
  StringRef name = whole_name;
  name.consume_front("__builtin_");
  if (is_mathematical(callee)) {
    for (const Expr* given : arguments) value(given);
    return kNone;
  }
  if (!callee->isExternC() && (callee->getBuiltinID() == 0 || callee->isInStdNamespace())) return std::nullopt;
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

}  // namespace acctune::frontend
