#include <clang/AST/StmtVisitor.h>

#include "frontend/device/lowering.h"
#include "frontend/device/region_inputs.h"
#include "ir/arithmetic.h"

namespace acctune::frontend {
namespace {

using ir::Op;

Op operation_of(BinaryOperatorKind kind) {
  switch (kind) {
    case BO_Add: return Op::Add;
    case BO_Sub: return Op::Subtract;
    case BO_Mul: return Op::Multiply;
    case BO_Div: return Op::Divide;
    case BO_Rem: return Op::Remainder;
    case BO_Shl: return Op::ShiftLeft;
    case BO_Shr: return Op::ShiftRight;
    case BO_And: return Op::BitAnd;
    case BO_Or: return Op::BitOr;
    case BO_Xor: return Op::BitXor;
    case BO_EQ: return Op::Equal;
    case BO_NE: return Op::NotEqual;
    case BO_LT: return Op::Less;
    case BO_LE: return Op::LessEqual;
    case BO_GT: return Op::Greater;
    default: return Op::GreaterEqual;
  }
}

/// Clang has converted the operands to one type already, except in shifts and where only one is complex.
ir::Expr arithmetic(Op op, const ir::Expr& left, const ir::Expr& right) {
  if (op == Op::ShiftLeft || op == Op::ShiftRight) return ir::binary(op, left, right);
  if (ir::is_complex(right->type) && !ir::is_complex(left->type))
    return op == Op::Multiply ? arithmetic(op, right, left) : ir::binary(op, ir::cast(right->type, left), right);
  if (ir::is_complex(left->type) && !ir::is_complex(right->type) && (op == Op::Multiply || op == Op::Divide)) {
    const auto part = [&](Op which) { return arithmetic(op, ir::unary(which, left), right); };
    return ir::binary(Op::MakeComplex, part(Op::RealPart), part(Op::ImaginaryPart));
  }
  return ir::binary(op, left, ir::cast(left->type, right));
}

/// A pointer may stand just past an array's end, and may be moved from there.
ir::Expr without_last_extent(const ir::Expr& address) {
  if (!address.is(Op::Address) || address->operands.size() == 1) return address;
  ir::Node node = *address;
  node.operands.back() = int64(0);
  return ir::Expr(std::move(node));
}

class Visitor : public ConstStmtVisitor<Visitor, Place> {
 public:
  explicit Visitor(Lowering& lowering) : lowering_(lowering) {}

  Place VisitStmt(const Stmt* stmt) {
    const auto* expr = cast<Expr>(stmt);
    if (const std::optional<ir::Expr> known = lowering_.constant(expr)) return Place::of(*known);
    if (expr->getType()->isFloatingType()) lowering_.type_of(expr);
    refuse(expr, "this kind of expression");
  }
  Place VisitCXXNewExpr(const CXXNewExpr* expr) { refuse(expr, "'new'"); }
  Place VisitCXXDeleteExpr(const CXXDeleteExpr* expr) { refuse(expr, "'delete'"); }
  Place VisitCXXThrowExpr(const CXXThrowExpr* expr) {
    if (!lowering_.program.sources().isInSystemHeader(expr->getExprLoc())) refuse(expr, "'throw'");
    builder_.emit(ir::Fail{"a library function threw an exception"});
    return {};
  }

  // Wrappers.
  Place VisitParenExpr(const ParenExpr* expr) { return place(expr->getSubExpr()); }
  Place VisitFullExpr(const FullExpr* expr) { return place(expr->getSubExpr()); }
  Place VisitConstantExpr(const ConstantExpr* expr) {
    const std::optional<ir::Expr> known = lowering_.constant(expr);
    return known ? Place::of(*known) : place(expr->getSubExpr());
  }
  Place VisitChooseExpr(const ChooseExpr* expr) { return place(expr->getChosenSubExpr()); }
  Place VisitGenericSelectionExpr(const GenericSelectionExpr* expr) { return place(expr->getResultExpr()); }
  Place VisitSubstNonTypeTemplateParmExpr(const SubstNonTypeTemplateParmExpr* expr) {
    return place(expr->getReplacement());
  }
  Place VisitCXXDefaultArgExpr(const CXXDefaultArgExpr* expr) { return place(expr->getExpr()); }
  Place VisitCXXDefaultInitExpr(const CXXDefaultInitExpr* expr) { return place(expr->getExpr()); }
  Place VisitCXXBindTemporaryExpr(const CXXBindTemporaryExpr* expr) { return place(expr->getSubExpr()); }
  Place VisitMaterializeTemporaryExpr(const MaterializeTemporaryExpr* expr) { return place(expr->getSubExpr()); }
  Place VisitCXXRewrittenBinaryOperator(const CXXRewrittenBinaryOperator* expr) {
    return place(expr->getSemanticForm());
  }
  Place VisitOpaqueValueExpr(const OpaqueValueExpr* expr) {
    const auto found = lowering_.opaque_values.find(expr);
    return found != lowering_.opaque_values.end() ? found->second : place(expr->getSourceExpr());
  }

  // Literals and new objects.
  static Place VisitStringLiteral(const StringLiteral* expr) {
    return Place::at(ir::string_constant(expr->getBytes().str()));
  }
  Place VisitPredefinedExpr(const PredefinedExpr* expr) { return place(expr->getFunctionName()); }
  Place VisitImplicitValueInitExpr(const ImplicitValueInitExpr* expr) { return zero(expr); }
  Place VisitCXXScalarValueInitExpr(const CXXScalarValueInitExpr* expr) { return zero(expr); }
  Place VisitCXXNullPtrLiteralExpr(const CXXNullPtrLiteralExpr* expr) { return zero(expr); }
  Place VisitCXXConstructExpr(const CXXConstructExpr* expr) { return build(expr, expr); }
  Place VisitLambdaExpr(const LambdaExpr* expr) { return build(expr, expr); }
  Place VisitCXXStdInitializerListExpr(const CXXStdInitializerListExpr* expr) { return build(expr, expr); }
  Place VisitCXXParenListInitExpr(const CXXParenListInitExpr* expr) { return build(expr, expr); }
  Place VisitCompoundLiteralExpr(const CompoundLiteralExpr* expr) { return build(expr, expr->getInitializer()); }
  Place VisitInitListExpr(const InitListExpr* expr) {
    if (expr->isTransparent()) return place(expr->getInit(0));
    if (is_aggregate(expr->getType())) return build(expr, expr);
    if (expr->getNumInits() < 2 || !expr->getType()->isAnyComplexType())
      return expr->getNumInits() == 0 ? zero(expr) : place(expr->getInit(0));
    const ir::Expr real = value(expr->getInit(0));
    return Place::of(ir::binary(Op::MakeComplex, real, value(expr->getInit(1))));
  }
  Place VisitUnaryExprOrTypeTraitExpr(const UnaryExprOrTypeTraitExpr* expr) {
    if (expr->getKind() != UETT_SizeOf) return VisitStmt(expr);
    return typed(expr, lowering_.size_of(expr->getTypeOfArgument().getNonReferenceType()));
  }

  // Names, members and elements.
  Place VisitCXXThisExpr(const CXXThisExpr* expr) { return lowering_.named(expr); }
  Place VisitDeclRefExpr(const DeclRefExpr* expr) {
    if (isa<FunctionDecl>(expr->getDecl())) refuse(expr, "a function's address", "pass a lambda or a function object");
    return path_of(expr) ? lowering_.named(expr) : VisitStmt(expr);
  }
  Place VisitMemberExpr(const MemberExpr* expr) {
    const std::optional<DataPath> path = path_of(expr);
    const auto* field = dyn_cast<FieldDecl>(expr->getMemberDecl());
    if (field == nullptr) return path ? lowering_.named(expr) : VisitStmt(expr);
    if (path && lowering_.places.contains(*path)) return lowering_.places.at(*path);
    if (path && lowering_.is_input(*path) && lowering_.inputs->is_passed_alone(*path, expr->getType()))
      return lowering_.inputs->variable(*path, expr);
    const Expr* base = expr->getBase();
    const bool is_indirect = path && (path->root == nullptr || !path->root->getType()->isRecordType());
    if (is_indirect && lowering_.functions.uses(lowering_.function).changes(expr))
      lowering_.functions.changed.insert(field);
    return located(expr, lowering_.field_of(expr->isArrow() ? value(base) : lowering_.address(base), field));
  }
  Place VisitArraySubscriptExpr(const ArraySubscriptExpr* expr) {
    if (!expr->getBase()->getType()->isPointerType()) refuse(expr, "a vector type");
    const ir::Expr base = value(expr->getBase());
    ir::Subscript subscript{value(expr->getIdx()), lowering_.size_of(expr->getType())};
    const Expr* array = expr->getBase()->IgnoreParenImpCasts();
    if (const ArrayType* type = lowering_.context.getAsArrayType(array->getType())) {
      subscript.extent = lowering_.extent_of(type);
      // Old programs end a record with an array of one element and allocate more.
      if (isa<MemberExpr>(array) && ir::as_integer(subscript.extent) == 1) subscript.extent = {};
    }
    return located(expr, lowering_.object_at(ir::element(base, subscript), expr->getType()));
  }

  Place VisitCallExpr(const CallExpr* expr) { return lowering_.call(expr); }

  Place VisitCastExpr(const CastExpr* expr) {
    const Expr* operand = expr->getSubExpr();
    switch (expr->getCastKind()) {
      case CK_ToVoid: lowering_.discard(operand); return {};
      case CK_NoOp:
      case CK_ConstructorConversion:
      case CK_UserDefinedConversion: return place(operand);
      case CK_LValueToRValue: return is_aggregate(expr->getType()) ? place(operand) : Place::of(value(operand));
      case CK_ArrayToPointerDecay: return Place::of(lowering_.address(operand));
      case CK_NullToPointer: return Place::of(null_pointer());
      case CK_LValueBitCast: return lowering_.object_at(lowering_.address(operand), expr->getType());
      case CK_LValueToRValueBitCast: return lowering_.object_at(address_of_value(operand), expr->getType());
      case CK_DerivedToBase:
      case CK_UncheckedDerivedToBase:
      case CK_BaseToDerived: return change_class(expr);
      case CK_Dynamic: refuse(expr, "'dynamic_cast'");
      case CK_ToUnion: refuse(expr, "a cast to a union");
      default: break;
    }
    // A long double constant is of use once it is converted.
    if (!scalar_type(lowering_.context, operand->getType()))
      if (const std::optional<ir::Expr> known = lowering_.constant(expr)) return Place::of(*known);
    return typed(expr, value(operand));
  }

  Place VisitUnaryOperator(const UnaryOperator* expr) {
    const Expr* operand = expr->getSubExpr();
    switch (expr->getOpcode()) {
      case UO_Deref: return lowering_.object_at(value(operand), expr->getType());
      case UO_AddrOf: return Place::of(without_last_extent(lowering_.address(operand)));
      case UO_Plus:
      case UO_Extension: return place(operand);
      case UO_Minus: return Place::of(ir::unary(Op::Negate, value(operand)));
      case UO_LNot: return typed(expr, ir::unary(Op::Not, lowering_.condition(operand)));
      case UO_Not: return Place::of(complement(value(operand)));
      case UO_Real:
      case UO_Imag: return complex_part(expr);
      case UO_Coawait: refuse(expr, "a coroutine");
      default: break;
    }
    Place target = place(operand);
    const ir::Expr old = expr->isPostfix() ? builder_.snapshot(builder_.read(target)) : builder_.read(target);
    builder_.write(target, lowering_.updated(expr, old, {}));
    return expr->isPostfix() ? Place::of(old) : target;
  }

  Place VisitBinaryOperator(const BinaryOperator* expr) {
    if (expr->isAssignmentOp()) return assign(expr, /*is_used=*/true);
    if (expr->isLogicalOp()) return typed(expr, logical(expr));
    if (expr->isPtrMemOp() || expr->getOpcode() == BO_Cmp) refuse(expr, "this operator");
    if (expr->isCommaOp()) {
      lowering_.discard(expr->getLHS());
      return place(expr->getRHS());
    }
    const Op op = operation_of(expr->getOpcode());
    const ir::Expr left = value(expr->getLHS());
    const ir::Expr right = value(expr->getRHS());
    const QualType left_type = expr->getLHS()->getType();
    if (expr->getType()->isPointerType())
      return Place::of(left_type->isPointerType() ? move_pointer(op, left, right, left_type)
                                                  : move_pointer(op, right, left, expr->getType()));
    if (op == Op::Subtract && left_type->isPointerType())
      return typed(expr, (int64(left) - int64(right)) / lowering_.size_of(left_type->getPointeeType()));
    return typed(expr, arithmetic(op, left, right));
  }

  Place VisitBinaryConditionalOperator(const BinaryConditionalOperator* expr) {
    lowering_.opaque_values[expr->getOpaqueValue()] = Place::of(builder_.snapshot(value(expr->getCommon())));
    return VisitAbstractConditionalOperator(expr);
  }
  Place VisitAbstractConditionalOperator(const AbstractConditionalOperator* expr) {
    if (expr->isPRValue() && is_aggregate(expr->getType())) return build(expr, expr);
    const ir::Expr test = lowering_.condition(expr->getCond());
    if (const auto known = ir::as_integer(test)) return place(*known != 0 ? expr->getTrueExpr() : expr->getFalseExpr());
    Place first;
    Place second;
    ir::If branch{test, builder_.collect([&] { first = place(expr->getTrueExpr()); }),
                  builder_.collect([&] { second = place(expr->getFalseExpr()); })};
    const bool is_void = expr->getType()->isVoidType();
    if (!is_void && branch.then_block.empty() && branch.else_block.empty()) {
      Place chosen = Place::either(test, first, second);
      return is_aggregate(expr->getType()) ? Place::at(builder_.address(chosen)) : chosen;
    }
    const bool by_address = expr->isGLValue() && (is_aggregate(expr->getType()) || !expr->getType().isConstQualified());
    ir::Expr outcome;
    if (!is_void) outcome = builder_.declare({.type = by_address ? ir::Type::Pointer : lowering_.type_of(expr)});
    const auto conclude = [&](ir::Block& block, const Place& chosen) {
      if (is_void || !chosen.expr) return;
      block = builder_.collect([&] {
        builder_.append(std::move(block));
        builder_.assign(outcome, by_address ? builder_.address(chosen) : builder_.read(chosen));
      });
    };
    conclude(branch.then_block, first);
    conclude(branch.else_block, second);
    builder_.emit(std::move(branch));
    return by_address ? lowering_.object_at(outcome, expr->getType()) : Place::of(outcome);
  }

  Place VisitStmtExpr(const StmtExpr* expr) {
    const CompoundStmt* body = expr->getSubStmt();
    const Expr* last = expr->getType()->isVoidType() ? nullptr : dyn_cast<Expr>(body->body_back());
    for (const Stmt* stmt : body->body())
      if (stmt != last) lowering_.statement(stmt);
    if (last == nullptr) return {};
    return is_aggregate(expr->getType()) ? place(last) : Place::of(builder_.snapshot(value(last)));
  }

  Place assign(const BinaryOperator* expr, bool is_used) {
    if (is_aggregate(expr->getType())) {
      const ir::Expr source = lowering_.address(expr->getRHS());
      Place target = place(expr->getLHS());
      lowering_.copy(target.expr, source, expr->getType());
      return target;
    }
    // The right side comes first, as C++ demands and C allows.
    ir::Expr assigned = value(expr->getRHS());
    Place target;
    ir::Block effects = builder_.collect([&] { target = place(expr->getLHS()); });
    if (!effects.empty()) assigned = builder_.snapshot(assigned);
    builder_.append(std::move(effects));
    lowering_.type_of(expr);
    if (expr->isCompoundAssignmentOp()) assigned = lowering_.updated(expr, builder_.read(target), assigned);
    const bool keeps_value = is_used && expr->isPRValue() && target.kind == Place::Kind::Memory && target.bits == 0;
    if (keeps_value) assigned = builder_.snapshot(assigned);
    builder_.write(target, assigned);
    return keeps_value ? Place::of(assigned) : target;
  }

  ir::Expr move_pointer(Op op, const ir::Expr& pointer, const ir::Expr& count, QualType type) {
    const ir::Expr index = op == Op::Add ? count : ir::unary(Op::Negate, int64(count));
    return ir::element(pointer, {index, lowering_.size_of(type->getPointeeType())});
  }

 private:
  Place place(const Expr* expr) { return lowering_.place(expr); }
  ir::Expr value(const Expr* expr) { return lowering_.value(expr); }
  Place typed(const Expr* expr, const ir::Expr& result) { return Place::of(ir::cast(lowering_.type_of(expr), result)); }

  [[noreturn]] void refuse(const Expr* expr, std::string_view what, std::string advice = {}) const {
    lowering_.program.fail(expr->getExprLoc(), fmt::format("device code cannot use {}", what), std::move(advice));
  }

  Place located(const Expr* expr, Place object) const {
    if (object.expr.is(Op::Address)) object.expr = ir::at(lowering_.program.position(expr->getBeginLoc()), object.expr);
    return object;
  }

  Place build(const Expr* expr, const Expr* initialiser) {
    Place object = lowering_.temporary(expr->getType(), expr->getExprLoc());
    lowering_.initialise(object, expr->getType(), initialiser);
    return object;
  }

  Place zero(const Expr* expr) {
    if (expr->getType()->isVoidType()) return {};
    return is_aggregate(expr->getType()) ? build(expr, expr) : Place::of(ir::constant(lowering_.type_of(expr), 0));
  }

  ir::Expr address_of_value(const Expr* expr) {
    return is_aggregate(expr->getType()) ? lowering_.address(expr) : builder_.spill(value(expr));
  }

  static ir::Expr complement(const ir::Expr& operand) {
    if (!ir::is_complex(operand->type)) return ir::unary(Op::Complement, operand);
    return ir::binary(Op::MakeComplex, ir::unary(Op::RealPart, operand),
                      ir::unary(Op::Negate, ir::unary(Op::ImaginaryPart, operand)));
  }

  Place complex_part(const UnaryOperator* expr) {
    const bool is_real = expr->getOpcode() == UO_Real;
    if (!expr->getSubExpr()->getType()->isAnyComplexType()) return is_real ? place(expr->getSubExpr()) : zero(expr);
    const Place whole = place(expr->getSubExpr());
    const ir::Type part = lowering_.type_of(expr);
    if (expr->isPRValue())
      return Place::of(ir::unary(is_real ? Op::RealPart : Op::ImaginaryPart, builder_.read(whole)));
    return Place::at(ir::member(builder_.address(whole), is_real ? 0 : ir::size_of(part)), part);
  }

  Place change_class(const CastExpr* expr) {
    const Expr* operand = expr->getSubExpr();
    const bool is_pointer = expr->getType()->isPointerType();
    const bool to_derived = expr->getCastKind() == CK_BaseToDerived;
    const QualType derived_type = (to_derived ? expr : operand)->getType();
    const CXXRecordDecl* derived =
        is_pointer ? derived_type->getPointeeCXXRecordDecl() : derived_type->getAsCXXRecordDecl();
    std::int64_t offset = 0;
    for (const CXXBaseSpecifier* base : expr->path()) {
      if (base->isVirtual()) refuse(expr, "a virtual base class");
      offset += offset_of(derived, base->getType()->getAsCXXRecordDecl());
      derived = base->getType()->getAsCXXRecordDecl();
    }
    const ir::Expr from = is_pointer ? value(operand) : lowering_.address(operand);
    const ir::Expr moved = advance(from, int64(to_derived ? -offset : offset));
    if (!is_pointer) return Place::at(moved);
    const bool may_be_null = offset != 0 && expr->getCastKind() != CK_UncheckedDerivedToBase;
    return Place::of(may_be_null ? ir::select(ir::cast(ir::Type::Bool, from), moved, from) : moved);
  }

  ir::Expr logical(const BinaryOperator* expr) {
    const bool is_and = expr->getOpcode() == BO_LAnd;
    ir::Expr left = lowering_.condition(expr->getLHS());
    if (ir::as_integer(left) == (is_and ? 0 : 1)) return left;
    ir::Expr right;
    ir::Block effects = builder_.collect([&] { right = lowering_.condition(expr->getRHS()); });
    if (effects.empty()) return ir::binary(is_and ? Op::And : Op::Or, left, right);
    ir::Expr outcome = builder_.declare({.type = ir::Type::Bool});
    builder_.assign(outcome, left);
    effects.push_back({ir::Assign{outcome->variable, right}, builder_.position});
    builder_.emit(ir::If{is_and ? outcome : ir::unary(Op::Not, outcome), std::move(effects)});
    return outcome;
  }

  Lowering& lowering_;
  Builder& builder_ = lowering_.builder;
};

ir::Expr real_of(ir::Type type, const llvm::APFloat& number) {
  return ir::real_constant(type, number.convertToDouble());
}

}  // namespace

Place Lowering::place(const Expr* expr) {
  if (atomic_target && is_same_expr(context, expr, atomic_target->first) && expr->isGLValue())
    return Place::of(atomic_target->second);
  return Visitor(*this).Visit(expr);
}

ir::Expr Lowering::value(const Expr* expr) {
  // Reading a part of a complex variable must not force the variable into memory.
  if (const auto* part = dyn_cast<UnaryOperator>(expr->IgnoreParens());
      part != nullptr && part->getSubExpr()->getType()->isAnyComplexType() &&
      llvm::is_contained({UO_Real, UO_Imag}, part->getOpcode()))
    return ir::unary(part->getOpcode() == UO_Real ? Op::RealPart : Op::ImaginaryPart, value(part->getSubExpr()));
  const Place object = place(expr);
  type_of(expr);
  return builder.read(object);
}

void Lowering::discard(const Expr* expr) {
  if (const auto* full = dyn_cast<FullExpr>(expr)) expr = full->getSubExpr();
  expr = expr->IgnoreParens();
  const auto* binary = dyn_cast<BinaryOperator>(expr);
  const auto* unary = dyn_cast<UnaryOperator>(expr);
  if (binary != nullptr && binary->isCommaOp()) {
    discard(binary->getLHS());
    discard(binary->getRHS());
  } else if (binary != nullptr && binary->isAssignmentOp()) {
    Visitor(*this).assign(binary, /*is_used=*/false);
  } else if (unary != nullptr && unary->isIncrementDecrementOp()) {
    type_of(expr);
    const Place target = place(unary->getSubExpr());
    builder.write(target, updated(expr, builder.read(target), {}));
  } else if (expr->HasSideEffects(context) || isa<StmtExpr>(expr)) {
    place(expr);
  }
}

std::optional<ir::Expr> Lowering::constant(const Expr* expr) const {
  const std::optional<ir::Type> type = scalar_type(context, expr->getType());
  Expr::EvalResult outcome;
  if (!type || *type == ir::Type::Void || !expr->EvaluateAsRValue(outcome, context) || outcome.HasSideEffects)
    return std::nullopt;
  const APValue& known = outcome.Val;
  if (known.isInt())
    return ir::constant(*type, static_cast<std::int64_t>(known.getInt().extOrTrunc(64).getZExtValue()));
  if (known.isFloat()) return real_of(*type, known.getFloat());
  if (known.isLValue() && known.isNullPointer()) return null_pointer();
  if (!known.isComplexFloat()) return std::nullopt;
  const ir::Type part = ir::part_type(*type);
  return ir::binary(Op::MakeComplex, real_of(part, known.getComplexFloatReal()),
                    real_of(part, known.getComplexFloatImag()));
}

ir::Expr Lowering::updated(const Expr* update, const ir::Expr& old, const ir::Expr& operand) {
  const QualType type = update->getType();
  if (const auto* step = dyn_cast<UnaryOperator>(update)) {
    const Op op = step->isIncrementOp() ? Op::Add : Op::Subtract;
    if (type->isPointerType()) return Visitor(*this).move_pointer(op, old, int64(1), type);
    const ir::Type promoted = ir::size_of(old->type) < 4 ? ir::Type::Int32 : old->type;
    return ir::cast(old->type, ir::binary(op, ir::cast(promoted, old), ir::constant(promoted, 1)));
  }
  const auto* compound = cast<CompoundAssignOperator>(update);
  const Op op = operation_of(BinaryOperator::getOpForCompoundAssignment(compound->getOpcode()));
  if (type->isPointerType()) return Visitor(*this).move_pointer(op, old, operand, type);
  const ir::Type working = type_of(compound->getComputationLHSType(), update->getExprLoc());
  return ir::cast(old->type, arithmetic(op, ir::cast(working, old), operand));
}

bool is_same_expr(const ASTContext& context, const Expr* first, const Expr* second) {
  llvm::FoldingSetNodeID first_shape;
  llvm::FoldingSetNodeID second_shape;
  first->IgnoreParenImpCasts()->Profile(first_shape, context, /*Canonical=*/true);
  second->IgnoreParenImpCasts()->Profile(second_shape, context, /*Canonical=*/true);
  return first_shape == second_shape;
}

}  // namespace acctune::frontend
