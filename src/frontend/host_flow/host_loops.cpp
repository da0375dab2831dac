#include "frontend/host_flow/host_loops.h"

#include "frontend/common/runtime_calls.h"
#include "frontend/device/loop_form.h"
#include "frontend/device/region.h"
#include "ir/walk.h"

namespace acctune::frontend {
namespace {

/// Above the numbers of all real directives.
constexpr int kFirstPragmaNumber = 1000000;

bool is_exact_function(const FunctionDecl* function) {
  return function != nullptr && function->getBuiltinID() != 0 &&
         llvm::is_contained({"sqrt", "sqrtf", "fabs", "fabsf", "floor", "floorf", "ceil", "ceilf", "abs", "labs"},
                            function->getName());
}

bool is_simple_type(QualType type) {
  if (type.isVolatileQualified() || type->isVariablyModifiedType()) return false;
  if (type->isPointerType()) return !type->getPointeeType()->isPointerType() && is_simple_type(type->getPointeeType());
  if (type->isArrayType()) return is_simple_type(QualType(type->getBaseElementTypeUnsafe(), 0));
  return type->isFunctionType() || type->isIntegerType() || type->isSpecificBuiltinType(BuiltinType::Float) ||
         type->isSpecificBuiltinType(BuiltinType::Double);
}

/// Compilers fuse across statements too.
bool multiplies_and_adds(const Stmt* loop) {
  const auto has = [&](std::initializer_list<BinaryOperatorKind> kinds) {
    bool found = false;
    for_each_node(loop, [&](const Stmt* node) {
      const auto* binary = dyn_cast<BinaryOperator>(node);
      found = found || (binary != nullptr && binary->getRHS()->getType()->isFloatingType() &&
                        llvm::is_contained(kinds, binary->getOpcode()));
    });
    return found;
  };
  return has({BO_Mul, BO_MulAssign}) && has({BO_Add, BO_Sub, BO_AddAssign, BO_SubAssign});
}

/// Whether a real is carried from one iteration to the next, which a schedule might take for a reduction and reorder.
bool may_accumulate(const Stmt* stmt, std::vector<const ForStmt*> loops = {}) {
  if (stmt == nullptr) return false;
  if (const auto* loop = dyn_cast<ForStmt>(stmt)) loops.push_back(loop);
  const auto* binary = dyn_cast<BinaryOperator>(stmt);
  const auto* unary = dyn_cast<UnaryOperator>(stmt);
  const Expr* place = binary != nullptr && binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  if (unary != nullptr && unary->isIncrementDecrementOp()) place = unary->getSubExpr();
  if (place != nullptr && place->getType()->isFloatingType()) {
    const std::optional<DataPath> scalar = path_of(place);
    const auto moves_with = [&](const ForStmt* loop) { return mentions(place, counting_of(*as_for_loop(loop))->path); };
    bool is_fresh = !scalar && std::ranges::all_of(loops, moves_with);
    for_each_node(loops.back()->getBody(), [&](const Stmt* node) {
      const auto* declarations = dyn_cast<DeclStmt>(node);
      is_fresh =
          is_fresh || (scalar && declarations != nullptr && llvm::is_contained(declarations->decls(), scalar->root));
    });
    if (!is_fresh) return true;
  }
  return std::ranges::any_of(stmt->children(), [&](const Stmt* child) { return may_accumulate(child, loops); });
}

class Examiner {
 public:
  Examiner(const Program& program, const FunctionDecl* function) : program_(program), function_(function) {}

  bool accepts(const ForStmt* loop) {
    bool is_simple = true;
    for_each_node(loop, [&](const Stmt* node) { is_simple = is_simple && accepts_node(node); });
    const auto is_dead_afterwards = [&](const VarDecl* variable) {
      return declared_.contains(variable) ||
             (variable->hasLocalStorage() && is_set_before_use(function_->getBody(), variable, loop));
    };
    return is_simple && stores_ && std::ranges::all_of(assigned_, is_dead_afterwards);
  }

 private:
  bool accepts_node(const Stmt* node) {
    if (const auto* expr = dyn_cast<Expr>(node); expr != nullptr && !is_simple_type(expr->getType())) return false;
    if (const auto* declarations = dyn_cast<DeclStmt>(node)) {
      return std::ranges::all_of(declarations->decls(), [&](const Decl* declared) {
        const auto* variable = dyn_cast<VarDecl>(declared);
        declared_.insert(variable);
        return variable != nullptr && variable->hasLocalStorage() && variable->getType()->isArithmeticType();
      });
    }
    if (const auto* unary = dyn_cast<UnaryOperator>(node))
      return unary->isIncrementDecrementOp() ? changes(unary->getSubExpr()) : unary->isArithmeticOp();
    if (const auto* binary = dyn_cast<BinaryOperator>(node))
      return !binary->isAssignmentOp() || changes(binary->getLHS());
    if (const auto* called = dyn_cast<CallExpr>(node)) return is_exact_function(called->getDirectCallee());
    if (const auto* loop = dyn_cast<ForStmt>(node)) return counting_of(*as_for_loop(loop)).has_value();
    // A device saturates where the host does not.
    if (const auto* conversion = dyn_cast<CastExpr>(node)) return conversion->getCastKind() != CK_FloatingToIntegral;
    if (const auto* name = dyn_cast<DeclRefExpr>(node)) return !name->getDecl()->getType()->isReferenceType();
    return program_.construct_at(node) == nullptr &&
           isa<CompoundStmt, NullStmt, IfStmt, ParenExpr, ConstantExpr, ConditionalOperator, ArraySubscriptExpr,
               IntegerLiteral, FloatingLiteral, CharacterLiteral>(node);
  }

  bool changes(const Expr* place) {
    place = place->IgnoreParens();
    stores_ = stores_ || isa<ArraySubscriptExpr>(place);
    if (const auto* name = dyn_cast<DeclRefExpr>(place)) assigned_.insert(cast<VarDecl>(name->getDecl()));
    return isa<ArraySubscriptExpr, DeclRefExpr>(place) && place->getType()->isArithmeticType();
  }

  /// Whether the variable is used only inside loops whose heads set it, none of them around `offloaded`.
  static bool is_set_before_use(const Stmt* stmt, const VarDecl* variable, const ForStmt* offloaded) {
    if (stmt == nullptr) return true;
    if (const auto* name = dyn_cast<DeclRefExpr>(stmt)) return name->getDecl() != variable;
    const auto* loop = dyn_cast<ForStmt>(stmt);
    const auto* head = loop != nullptr ? dyn_cast_or_null<BinaryOperator>(loop->getInit()) : nullptr;
    const DataPath path = DataPath::of(variable);
    if (head != nullptr && head->getOpcode() == BO_Assign && path_of(head->getLHS()) == path &&
        !mentions(head->getRHS(), path)) {
      bool is_safe = true;
      for_each_node(loop->getBody(), [&](const Stmt* node) {
        const auto* unary = dyn_cast<UnaryOperator>(node);
        const bool escapes =
            unary != nullptr && unary->getOpcode() == UO_AddrOf && path_of(unary->getSubExpr()) == path;
        is_safe = is_safe && node != offloaded && !escapes;
      });
      return is_safe;
    }
    return std::ranges::all_of(stmt->children(),
                               [&](const Stmt* child) { return is_set_before_use(child, variable, offloaded); });
  }

  const Program& program_;
  const FunctionDecl* function_;
  std::set<const VarDecl*> declared_;
  std::set<const VarDecl*> assigned_;
  bool stores_ = false;
};

}  // namespace

std::optional<HostLoop> lower_host_loop(DeviceFunctions& device, const FunctionDecl* function, const ForStmt* loop,
                                        int region, const std::string& site) {
  const Program& program = device.program();
  if (!Examiner(program, function).accepts(loop) || may_accumulate(loop)) return std::nullopt;

  // As `parallel`, its scalars are passed by value. As `kernels`, its loops are parallel only if that is proven.
  const SourceLocation place = loop->getBeginLoc();
  const Pragma pragma{
      .number = kFirstPragmaNumber + region, .directive = {.kind = directive::Kind::Parallel}, .location = place};
  ASTContext& context = program.context();
  const IfStmt* marker = IfStmt::Create(
      context, place, IfStatementKind::Ordinary, nullptr, nullptr,
      IntegerLiteral::Create(context, llvm::APInt(context.getIntWidth(context.IntTy), 0), context.IntTy, place), place,
      place, new (context) NullStmt(place), place, const_cast<ForStmt*>(loop));
  const Construct construct{.pragma = &pragma, .function = function, .marker = marker};
  try {
    LoweredRegion lowered = lower_region(device, construct);
    lowered.launch.region = region;
    lowered.region.construct = ir::Construct::Kernels;
    lowered.region.is_host_loop = true;
    ir::walk(lowered.region.code.body, [](ir::Stmt& stmt) {
      if (auto* inner = stmt.as<ir::Loop>()) inner->site.editable = false;
    });
    return HostLoop{std::move(lowered.region), local_name("done", pragma),
                    launch_region(call_of(pragma), lowered.launch, site, "acctune_offload"), multiplies_and_adds(loop)};
  } catch (const UserError&) {
    return std::nullopt;  // It uses what no device has, and so stays a host loop.
  }
}

}  // namespace acctune::frontend
