#include "ir/math_functions.h"

#include <algorithm>
#include <initializer_list>
#include <map>

#include "ir/build.h"

namespace acctune::ir {
namespace {

struct Prototype {
  Type result;
  std::vector<Type> parameters;
  bool exact;
};

using Names = std::initializer_list<const char*>;

class Library {
 public:
  Library() {
    add_family(Type::Float64, Type::ComplexFloat64, "");
    add_family(Type::Float32, Type::ComplexFloat32, "f");
    add({"isnan", "isinf", "isfinite", "signbit"}, "", {Type::Int32, {Type::Float64}, true});
    add({"abs", "ffs"}, "", {Type::Int32, {Type::Int32}, true});
    add({"labs", "llabs"}, "", {Type::Int64, {Type::Int64}, true});
    add({"ffsl", "ffsll"}, "", {Type::Int32, {Type::Int64}, true});
    add({"popcount", "clz", "ctz"}, "", {Type::Int32, {Type::UInt32}, true});
    for (const char* suffix : {"l", "ll"}) add({"popcount", "clz", "ctz"}, suffix, {Type::Int32, {Type::UInt64}, true});
  }

  const Prototype* find(std::string_view name) const {
    const auto found = prototypes_.find(name);
    return found == prototypes_.end() ? nullptr : &found->second;
  }

 private:
  void add(Names names, const std::string& suffix, const Prototype& prototype) {
    for (const char* name : names) prototypes_.emplace(name + suffix, prototype);
  }

  void add_family(Type real, Type complex, const std::string& suffix) {
    add({"sqrt", "fabs", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "logb"}, suffix, {real, {real}, true});
    add({"exp",   "exp2", "exp10", "expm1",  "log",    "log2", "log10", "log1p", "cbrt",  "sin",
         "cos",   "tan",  "asin",  "acos",   "atan",   "sinh", "cosh",  "tanh",  "asinh", "acosh",
         "atanh", "erf",  "erfc",  "tgamma", "lgamma", "j0",   "j1",    "y0",    "y1"},
        suffix, {real, {real}, false});
    add({"fmin", "fmax", "fmod", "remainder", "copysign", "fdim", "nextafter"}, suffix, {real, {real, real}, true});
    add({"pow", "atan2", "hypot"}, suffix, {real, {real, real}, false});
    add({"fma"}, suffix, {real, {real, real, real}, true});
    add({"ldexp", "scalbn"}, suffix, {real, {real, Type::Int32}, true});
    add({"jn", "yn"}, suffix, {real, {Type::Int32, real}, false});
    add({"ilogb"}, suffix, {Type::Int32, {real}, true});
    add({"lround", "llround", "lrint", "llrint"}, suffix, {Type::Int64, {real}, true});
    add({"creal", "cimag"}, suffix, {real, {complex}, true});
    add({"cabs", "carg"}, suffix, {real, {complex}, false});
    add({"conj"}, suffix, {complex, {complex}, true});
    add({"cexp", "clog", "csqrt", "csin", "ccos", "ctan", "csinh", "ccosh", "ctanh"}, suffix,
        {complex, {complex}, false});
    add({"cpow"}, suffix, {complex, {complex, complex}, false});
  }

  std::map<std::string, Prototype, std::less<>> prototypes_;
};

const Library& library() {
  static const auto& instance = *new Library;
  return instance;
}

}  // namespace

std::optional<Expr> math_call(std::string_view name, std::span<const Expr> arguments) {
  const Prototype* prototype = library().find(name);
  if (prototype == nullptr || prototype->parameters.size() != arguments.size()) return std::nullopt;
  std::vector<Expr> operands;
  operands.reserve(arguments.size());
  for (size_t k = 0; k < arguments.size(); ++k) operands.push_back(cast(prototype->parameters[k], arguments[k]));

  if (name.starts_with("fmin")) return binary(Op::Min, operands[0], operands[1]);
  if (name.starts_with("fmax")) return binary(Op::Max, operands[0], operands[1]);
  if (name.starts_with("creal")) return unary(Op::RealPart, operands[0]);
  if (name.starts_with("cimag")) return unary(Op::ImaginaryPart, operands[0]);
  if (name.starts_with("conj")) {
    return binary(Op::MakeComplex, unary(Op::RealPart, operands[0]),
                  unary(Op::Negate, unary(Op::ImaginaryPart, operands[0])));
  }
  return Expr(
      Node{.op = Op::Math, .type = prototype->result, .operands = std::move(operands), .name = std::string(name)});
}

bool is_exact_math(std::string_view name) {
  const Prototype* prototype = library().find(name);
  return prototype != nullptr && prototype->exact;
}

}  // namespace acctune::ir
