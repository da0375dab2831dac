// Calls. A function that only computes an expression is inlined as one, so that accessors, std::min and their kin can
// stand in loop bounds, subscripts and reductions, and take references without forcing variables into memory.
#include "frontend/device/lowering.h"
#include "frontend/device/region_inputs.h"
#include "ir/walk.h"

namespace acctune::frontend {
namespace {

/// Inlining repeats an argument wherever its parameter stands, so a larger one is computed first.
constexpr size_t kLargestRepeatedArgument = 48;
/// Functions that each call the next twice would double an expression at every level.
constexpr int kMostCallsInExpression = 2000;

bool has_global(const Place& place) {
  return (place.expr && ir::contains(place.expr, ir::Op::Global)) || std::ranges::any_of(place.choices, has_global);
}

using Statements = std::deque<const Stmt*>;

std::optional<Place> returned_by(Lowering& lowering, Statements rest);

std::optional<Place> returned_by_branch(Lowering& lowering, const IfStmt* branch, Statements rest) {
  if (branch->hasInitStorage() || branch->hasVarStorage() || branch->isConsteval() ||
      lowering.program.construct_at(branch) != nullptr)
    return std::nullopt;
  const ir::Expr test = lowering.condition(branch->getCond());
  const std::optional<std::int64_t> known = ir::as_integer(test);
  if (const Stmt* next = known == 1 ? branch->getThen() : branch->getElse()) rest.push_front(next);
  if (known) return returned_by(lowering, std::move(rest));
  const std::optional<Place> first = returned_by(lowering, {branch->getThen()});
  const std::optional<Place> second = first ? returned_by(lowering, std::move(rest)) : std::nullopt;
  if (!first || !second) return std::nullopt;
  return Place::either(test, *first, *second);
}

/// What the statements return, if they do nothing else.
std::optional<Place> returned_by(Lowering& lowering, Statements rest) {
  while (!rest.empty()) {
    const Stmt* stmt = rest.front();
    rest.pop_front();
    if (const auto* branch = dyn_cast<IfStmt>(stmt)) return returned_by_branch(lowering, branch, std::move(rest));
    if (const auto* exit = dyn_cast<ReturnStmt>(stmt); exit != nullptr && exit->getRetValue() != nullptr) {
      const bool is_reference = lowering.function->getReturnType()->isReferenceType();
      return is_reference ? lowering.place(exit->getRetValue()) : Place::of(lowering.value(exit->getRetValue()));
    }
    if (const auto* compound = dyn_cast<CompoundStmt>(stmt)) {
      rest.insert(rest.begin(), compound->body_begin(), compound->body_end());
    } else if (!isa<NullStmt, DeclStmt, DoStmt, Expr>(stmt) || !lowering.block(stmt).empty()) {
      break;
    }
  }
  return std::nullopt;
}

class Call {
 public:
  Call(Lowering& lowering, const Expr* expr, const FunctionDecl* callee)
      : lowering_(lowering), expr_(expr), callee_(callee) {
    apply_bind_clause();
    if (const FunctionDecl* definition = nullptr; callee_->hasBody(definition)) callee_ = definition;
  }

  Place make(const ir::Expr& object, ArrayRef<const Expr*> arguments, const ir::Expr& destination) {
    check_callee(arguments.size());
    // bind may tie a lambda to a function or the other way round.
    if (has_object(callee_)) object_ = object ? object : null_pointer();
    for (const auto& [index, argument] : llvm::enumerate(arguments))
      arguments_.push_back(pass(
          argument, index < callee_->getNumParams() ? callee_->getParamDecl(index)->getType() : argument->getType()));
    try {
      if (std::optional<Place> inlined = as_expression()) return *inlined;
      return emit(destination);
    } catch (const UserError& error) {
      blame_call(error);
      throw;
    }
  }

 private:
  void apply_bind_clause() {
    const Pragma* routine = program_.routine_of(callee_);
    const directive::Clause* bind = routine != nullptr ? routine->directive.find(directive::ClauseKind::Bind) : nullptr;
    if (bind == nullptr) return;
    const StringRef written = bind->arguments[0].value.text;
    const std::vector<const FunctionDecl*> named = program_.functions_named(written.trim('"'));
    const auto same_parameters = [&](const FunctionDecl* other) {
      return std::ranges::equal(other->parameters(), callee_->parameters(),
                                [&](const ParmVarDecl* first, const ParmVarDecl* second) {
                                  return ASTContext::hasSameUnqualifiedType(first->getType(), second->getType());
                                });
    };
    if (const auto match = std::ranges::find_if(named, same_parameters); match != named.end()) {
      callee_ = *match;
    } else if (named.empty() && written.starts_with("\"")) {
      bound_symbol_ = written.trim('"').str();
    } else {
      program_.fail(routine->location, fmt::format("'bind' names {}, but no such function has the parameters of '{}'",
                                                   written.str(), name()));
    }
  }

  std::string name() const { return callee_->getQualifiedNameAsString(); }
  bool is_in_library(SourceLocation location) const { return program_.sources().isInSystemHeader(location); }

  void check_callee(size_t count) const {
    const SourceLocation location = expr_->getExprLoc();
    if (callee_->hasBody() && !callee_->isVariadic() && count != callee_->getNumParams())
      program_.fail(location, fmt::format("'{}' takes {} arguments, not {}", name(), callee_->getNumParams(), count));
    if (callee_->hasBody() || !bound_symbol_.empty()) return;
    if (is_in_library(callee_->getLocation()) || callee_->getBuiltinID() != 0)
      program_.fail(location, fmt::format("'{}' has no device version", name()),
                    "call it outside the compute construct");
    if (program_.routine_of(callee_) == nullptr)
      program_.warn(location,
                    fmt::format("'{}' is called on the device, but no routine directive for it is visible", name()),
                    "put '#pragma acc routine seq' before its declaration; the file that defines it must see one too");
  }

  /// An error deep in a library means little to the user, who needs the call that led there.
  void blame_call(const UserError& error) const {
    if (!is_in_library(callee_->getLocation()) || is_in_library(expr_->getExprLoc())) return;
    const Diagnostic& cause = error.diagnostic();
    program_.fail(expr_->getExprLoc(), fmt::format("'{}' cannot run on a device", name()),
                  fmt::format("{}: {}", to_string(cause.position), cause.message));
  }

  Place pass(const Expr* argument, QualType type) {
    if (type->isReferenceType()) {
      Place object = lowering_.place(argument);
      const bool is_computed = object.kind == Place::Kind::Value || object.kind == Place::Kind::Choice;
      const bool is_constant = type.getNonReferenceType().isConstQualified() && object.type != ir::Type::Void;
      return is_computed && is_constant ? bounded(builder_.read(object)) : object;
    }
    if (!type->isRecordType())
      return bounded(ir::cast(lowering_.type_of(type, argument->getExprLoc()), lowering_.value(argument)));
    Place copy = lowering_.temporary(type, argument->getExprLoc());
    lowering_.initialise(copy, type, argument);
    return copy;
  }

  Place bounded(const ir::Expr& value) {
    return Place::of(ir::count_nodes(value) > kLargestRepeatedArgument ? builder_.snapshot(value) : value);
  }

  std::optional<Place> as_expression() {
    const QualType type = callee_->getReturnType();
    if (!callee_->hasBody() || !bound_symbol_.empty() || type->isVoidType() || type->isRecordType() ||
        callee_->isVariadic())
      return std::nullopt;
    for (const Lowering* outer = &lowering_; outer != nullptr; outer = outer->caller)
      if (outer->function == callee_) return std::nullopt;
    int own_count = 0;
    int& inlined_calls = lowering_.inlined_calls != nullptr ? *lowering_.inlined_calls : own_count;
    if (++inlined_calls > kMostCallsInExpression) return std::nullopt;

    Lowering inner(lowering_.functions, builder_, callee_, nullptr);
    inner.caller = &lowering_;
    inner.inlined_calls = &inlined_calls;
    std::optional<Place> outcome;
    const ir::Block effects = builder_.collect([&] {
      if (object_) inner.bind_object(object_);
      for (const auto& [parameter, argument] : llvm::zip(callee_->parameters(), arguments_))
        inner.bind(DataPath::of(parameter), argument);
      outcome = returned_by(inner, {callee_->getBody()});
    });
    if (!outcome || !effects.empty() || has_global(*outcome)) return std::nullopt;
    return is_aggregate(type.getNonReferenceType()) ? Place::at(builder_.address(*outcome)) : outcome;
  }

  ir::Expr argument_value(size_t index) {
    const Place& argument = arguments_[index];
    const QualType type = index < callee_->getNumParams() ? callee_->getParamDecl(index)->getType() : QualType();
    if (type.isNull() || !type->isReferenceType()) return argument.expr;
    // A copy serves a constant reference, unless a constructor may keep it.
    const bool is_copied = argument.kind != Place::Kind::Memory && type.getNonReferenceType().isConstQualified() &&
                           !isa<CXXConstructorDecl>(callee_);
    return is_copied ? builder_.spill(builder_.read(argument)) : builder_.address(argument);
  }

  Place emit(ir::Expr destination) {
    const QualType type = callee_->getReturnType();
    ir::Call call{.callee = bound_symbol_.empty() ? lowering_.functions.require(callee_) : bound_symbol_};
    if (type->isRecordType()) {
      if (!destination) destination = lowering_.temporary(type, expr_->getExprLoc()).expr;
      call.arguments.push_back(destination);
    }
    if (object_) call.arguments.push_back(object_);
    for (size_t index = 0; index < arguments_.size(); ++index) call.arguments.push_back(argument_value(index));
    ir::Expr returned;
    if (!type->isRecordType() && !type->isVoidType()) {
      returned = builder_.declare({.type = lowering_.type_of(type, expr_->getExprLoc())});
      call.result = returned->variable;
    }
    const Position statement = std::exchange(builder_.position, program_.position(expr_->getExprLoc()));
    builder_.emit(std::move(call));
    builder_.position = statement;
    if (type->isRecordType()) return Place::at(destination);
    return type->isReferenceType() ? lowering_.object_at(returned, type.getNonReferenceType()) : Place::of(returned);
  }

  Lowering& lowering_;
  const Expr* expr_;
  const FunctionDecl* callee_;
  const Program& program_ = lowering_.program;
  Builder& builder_ = lowering_.builder;
  std::string bound_symbol_;  ///< What a bind clause names, if no declaration has that name.
  ir::Expr object_;
  std::vector<Place> arguments_;
};

bool is_in_array(const Expr* object) {
  while (const auto* member = dyn_cast<MemberExpr>(object)) object = member->getBase()->IgnoreParenImpCasts();
  const auto* subscript = dyn_cast<ArraySubscriptExpr>(object);
  return subscript != nullptr && subscript->getBase()->IgnoreParenImpCasts()->getType()->isArrayType();
}

/// The elements of a std::vector from outside the region are a parameter of their own, as a pointer's would be.
std::optional<Place> vector_access(Lowering& lowering, const CallExpr* expr, const CXXMethodDecl* method,
                                   const Expr* object) {
  object = object->IgnoreParenImpCasts();
  const std::optional<DataPath> path = path_of(object);
  if (!is_std_vector(object->getType())) return std::nullopt;
  const std::string name = method->getNameAsString();
  // These need no allocation, so they would compile, and change only the region's own view of the vector.
  if (llvm::is_contained({"swap", "clear", "pop_back", "erase"}, name))
    lowering.program.fail(expr->getExprLoc(), fmt::format("device code cannot call '{}' on a std::vector", name),
                          "a region can change only the elements; do this on the host");
  if (is_in_array(object) && name != "size" && name != "empty")
    lowering.program.fail(object->getExprLoc(), "a device cannot reach the elements of a vector that is in an array",
                          "bind a reference to the vector before the region, and use that");
  if (!path || !lowering.is_input(*path)) return std::nullopt;
  if (name == "size") return Place::of(ir::cast(ir::Type::UInt64, lowering.inputs->vector_size(*path, object)));
  if (name == "data") return Place::of(lowering.inputs->vector_data(*path, object));
  if (name != "operator[]") return std::nullopt;
  const ir::Expr data = lowering.inputs->vector_data(*path, object);
  const ir::Expr index = lowering.value(expr->getArg(expr->getNumArgs() - 1));
  const ir::Expr address = ir::element(data, {int64(index), lowering.size_of(expr->getType())});
  return lowering.object_at(ir::at(lowering.program.position(expr->getBeginLoc()), address), expr->getType());
}

const CXXMethodDecl* overrider(const Lowering& lowering, const CallExpr* expr, const CXXMethodDecl* method,
                               const Expr* object) {
  const auto* member = dyn_cast<MemberExpr>(expr->getCallee()->IgnoreParens());
  if (!method->isVirtual() || (member != nullptr && member->hasQualifier())) return method;
  const CXXMethodDecl* known = method->getDevirtualizedMethod(object, /*IsAppleKext=*/false);
  if (known == nullptr || known->getParent() != method->getParent())
    lowering.program.fail(
        expr->getExprLoc(),
        fmt::format("device code cannot call the virtual function '{}'", method->getQualifiedNameAsString()),
        "mark it or its class 'final', or name the class in the call");
  return known;
}

}  // namespace

Place Lowering::call(const CallExpr* expr, const ir::Expr& destination) {
  if (isa<CXXPseudoDestructorExpr>(expr->getCallee()->IgnoreParens())) return {};
  const FunctionDecl* callee = expr->getDirectCallee();
  if (callee == nullptr)
    program.fail(expr->getExprLoc(), "device code cannot call through a function pointer",
                 "call the function by name, or pass a lambda or a function object");
  if (expr->isPRValue() && (callee->isConstexpr() || callee->getBuiltinID() != 0))
    if (const std::optional<ir::Expr> known = constant(expr)) return Place::of(*known);
  if (std::optional<Place> outcome = library_call(*this, expr)) return *outcome;

  ArrayRef<const Expr*> arguments(expr->getArgs(), expr->getNumArgs());
  const auto* method = dyn_cast<CXXMethodDecl>(callee);
  if (!has_object(callee)) {
    if (method != nullptr && method->isStatic() && isa<CXXOperatorCallExpr>(expr)) arguments = arguments.drop_front();
    return Call(*this, expr, callee).make({}, arguments, destination);
  }
  const auto* member_call = dyn_cast<CXXMemberCallExpr>(expr);
  const Expr* object = member_call != nullptr ? member_call->getImplicitObjectArgument() : arguments.consume_front();
  if (isa<CXXDestructorDecl>(method)) program.fail(expr->getExprLoc(), "device code cannot call a destructor");
  if (std::optional<Place> outcome = vector_access(*this, expr, method, object)) return *outcome;
  const auto object_address = [&] { return object->getType()->isPointerType() ? value(object) : address(object); };
  if (method->isTrivial()) {
    const ir::Expr source = address(arguments[0]);
    const ir::Expr target = object_address();
    copy(target, source, expr->getType());
    return Place::at(target);
  }
  return Call(*this, expr, overrider(*this, expr, method, object)).make(object_address(), arguments, destination);
}

void Lowering::construct(const ir::Expr& object, const CXXConstructExpr* expr) {
  const CXXConstructorDecl* constructor = expr->getConstructor();
  const QualType type = context.getBaseElementType(expr->getType());
  if (expr->requiresZeroInitialization()) copy(object, {}, type);
  if (!constructor->isTrivial()) {
    Call(*this, expr, constructor).make(object, {expr->getArgs(), expr->getNumArgs()}, {});
  } else if (!constructor->isDefaultConstructor()) {
    copy(object, address(expr->getArg(0)), type);
  }
}

}  // namespace acctune::frontend
