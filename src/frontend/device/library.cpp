// The functions of the C library and the builtins that device code may call.
#include "frontend/device/lowering.h"
#include "ir/math_functions.h"

namespace acctune::frontend {
namespace {

using ir::Op;

class LibraryCall {
 public:
  LibraryCall(Lowering& lowering, const CallExpr* call, StringRef name)
      : lowering_(lowering), call_(call), name_(name) {}

  std::optional<Place> lower() {
    for (const auto group :
         {&LibraryCall::references, &LibraryCall::hints, &LibraryCall::output, &LibraryCall::failures,
          &LibraryCall::memory, &LibraryCall::comparisons, &LibraryCall::two_results, &LibraryCall::math})
      if (std::optional<Place> outcome = (this->*group)()) return outcome;
    return std::nullopt;
  }

 private:
  bool is(std::initializer_list<StringRef> names, unsigned least_arguments = 0) const {
    return llvm::is_contained(names, name_) && call_->getNumArgs() >= least_arguments;
  }
  ir::Expr argument(unsigned index) { return lowering_.value(call_->getArg(index)); }
  Place result(const ir::Expr& value) const {
    return call_->getType()->isVoidType() ? Place() : Place::of(ir::cast(lowering_.type_of(call_), value));
  }
  static ir::Expr math_of(const std::string& name, std::initializer_list<ir::Expr> arguments) {
    return ir::math_call(name, {arguments.begin(), arguments.size()}).value();
  }

  std::string literal(unsigned index) const {
    const Expr* text = call_->getArg(index);
    if (std::optional<std::string> known = text->tryEvaluateString(lowering_.context)) return *known;
    lowering_.program.fail(text->getExprLoc(),
                           fmt::format("on a device, '{}' needs a string literal here", name_.str()));
  }

  std::optional<Place> references() {
    if (is({"move", "forward", "move_if_noexcept", "as_const"}, 1)) return lowering_.place(call_->getArg(0));
    if (is({"addressof", "__addressof"}, 1)) return Place::of(lowering_.address(call_->getArg(0)));
    return std::nullopt;
  }

  std::optional<Place> hints() {
    if (is({"expect", "expect_with_probability", "assume_aligned", "launder"}, 1)) return result(argument(0));
    if (is({"constant_p", "is_constant_evaluated", "unreachable", "assume", "prefetch"})) return result(int64(0));
    if (is({"acc_on_device"}, 1)) return result(ir::unary(Op::OnDevice, ir::cast(ir::Type::Int32, argument(0))));
    return std::nullopt;
  }

  std::optional<Place> output() {
    if (!is({"printf", "puts", "putchar"}, 1)) return std::nullopt;
    ir::Print print{.format = name_ == "puts" ? "%s\n" : "%c"};
    if (name_ == "printf") print.format = literal(0);
    for (unsigned index = name_ == "printf" ? 1 : 0; index < call_->getNumArgs(); ++index)
      print.arguments.push_back(argument(index));
    builder_.emit(std::move(print));
    return result(int64(0));
  }

  std::optional<Place> failures() {
    if (is({"__assert_fail"}, 1)) {
      builder_.emit(ir::Fail{fmt::format("assertion '{}' failed", literal(0))});
    } else if (is({"abort", "exit", "trap"})) {
      builder_.emit(ir::Fail{name_.str() + "() was called"});
    } else if (name_.starts_with("__throw_") || is({"__glibcxx_assert_fail"})) {
      builder_.emit(ir::Fail{"the C++ library called " + name_.str()});
    } else {
      return std::nullopt;
    }
    return result(int64(0));
  }

  std::optional<Place> memory() {
    if (!is({"memcpy", "memset"}, 3)) return std::nullopt;
    const ir::Expr destination = argument(0);
    const ir::Expr source = argument(1);
    const ir::Expr bytes = int64(argument(2));
    if (name_ == "memcpy" || ir::as_integer(source) == 0) {
      builder_.emit(ir::Copy{destination, name_ == "memcpy" ? source : ir::Expr(), bytes});
      return result(destination);
    }
    const ir::Expr index = builder_.add({.type = ir::Type::Int64});
    const ir::Expr start = builder_.snapshot(destination);
    const ir::Store store{advance(start, index), builder_.snapshot(ir::cast(ir::Type::UInt8, source))};
    builder_.emit(ir::Loop{.counter = index->variable,
                           .start = int64(0),
                           .limit = builder_.snapshot(bytes),
                           .step = int64(1),
                           .body = {{store, builder_.position}},
                           .promise = ir::Promise::Seq});
    return result(start);
  }

  std::optional<Place> comparisons() {
    static const std::map<StringRef, Op> operations{{"isless", Op::Less},
                                                    {"islessequal", Op::LessEqual},
                                                    {"isgreater", Op::Greater},
                                                    {"isgreaterequal", Op::GreaterEqual},
                                                    {"complex", Op::MakeComplex}};
    if (const auto found = operations.find(name_); found != operations.end() && call_->getNumArgs() == 2) {
      const ir::Expr left = argument(0);
      return result(ir::binary(found->second, left, argument(1)));
    }
    if (!is({"isinf_sign"}, 1)) return std::nullopt;
    const ir::Expr number = argument(0);
    const ir::Expr sign = ir::select(ir::binary(Op::Less, number, ir::constant(number->type, 0)), int64(-1), int64(1));
    return result(ir::select(ir::cast(ir::Type::Bool, math_of("isinf", {number})), sign, int64(0)));
  }

  /// The functions that hand back a second result through a pointer.
  std::optional<Place> two_results() {
    if (!is({"sincos", "sincosf"}, 3) && !is({"modf", "modff", "frexp", "frexpf"}, 2)) return std::nullopt;
    const ir::Expr number = builder_.snapshot(argument(0));
    const std::string suffix = number->type == ir::Type::Float32 ? "f" : "";
    const auto is_true = [](const ir::Expr& value) { return ir::cast(ir::Type::Bool, value); };
    if (name_.starts_with("sincos")) {
      builder_.emit(ir::Store{argument(1), math_of("sin" + suffix, {number})});
      builder_.emit(ir::Store{argument(2), math_of("cos" + suffix, {number})});
      return Place();
    }
    if (name_.starts_with("modf")) {
      const ir::Expr whole = math_of("trunc" + suffix, {number});
      builder_.emit(ir::Store{argument(1), whole});
      const ir::Expr fraction =
          ir::select(is_true(math_of("isinf", {number})), ir::constant(number->type, 0), number - whole);
      return result(math_of("copysign" + suffix, {fraction, number}));
    }
    const ir::Expr is_ordinary = ir::binary(Op::And, is_true(math_of("isfinite", {number})), is_true(number));
    const ir::Expr exponent =
        ir::select(is_ordinary, math_of("ilogb" + suffix, {number}) + 1, ir::constant(ir::Type::Int32, 0));
    builder_.emit(ir::Store{argument(1), exponent});
    return result(math_of("ldexp" + suffix, {number, ir::unary(Op::Negate, exponent)}));
  }

  std::optional<Place> math() {
    // The arguments may be of any type until the name is known.
    std::vector<ir::Expr> arguments(call_->getNumArgs(), int64(0));
    if (!ir::math_call(name_, arguments)) return std::nullopt;
    for (unsigned index = 0; index < call_->getNumArgs(); ++index) arguments[index] = argument(index);
    return result(ir::math_call(name_, arguments).value());
  }

  Lowering& lowering_;
  const CallExpr* call_;
  StringRef name_;
  Builder& builder_ = lowering_.builder;
};

}  // namespace

std::optional<Place> library_call(Lowering& lowering, const CallExpr* call) {
  const FunctionDecl* callee = call->getDirectCallee();
  if (callee->getIdentifier() == nullptr || isa<CXXMethodDecl>(callee)) return std::nullopt;
  const SourceManager& sources = lowering.program.sources();
  const FunctionDecl* definition = nullptr;
  const bool is_defined = callee->hasBody(definition);
  if (is_defined && !sources.isInSystemHeader(definition->getLocation())) return std::nullopt;
  const bool is_declared_by_library =
      callee->isImplicit() || sources.isInSystemHeader(callee->getFirstDecl()->getLocation());
  if (callee->getBuiltinID() == 0 && (!is_declared_by_library || (is_defined && !callee->isExternC())))
    return std::nullopt;
  StringRef name = callee->getName();
  name.consume_front("__builtin_");
  return LibraryCall(lowering, call, name).lower();
}

}  // namespace acctune::frontend
