// Building arrays and records in place.
#include <numeric>

#include "frontend/device/lowering.h"

namespace acctune::frontend {
namespace {

class Initialiser {
 public:
  explicit Initialiser(Lowering& lowering) : lowering_(lowering) {}

  void fill(const ir::Expr& object, QualType type, const Expr* expr) {
    expr = unwrap(expr);
    const auto* list = dyn_cast<InitListExpr>(expr);
    const auto* choice = dyn_cast<ConditionalOperator>(expr);
    if (list != nullptr) {
      fill_list(object, type, list->inits(), list->getArrayFiller(), list->getInitializedFieldInUnion());
    } else if (const auto* parenthesised = dyn_cast<CXXParenListInitExpr>(expr)) {
      fill_list(object, type, parenthesised->getInitExprs(), parenthesised->getArrayFiller(),
                parenthesised->getInitializedFieldInUnion());
    } else if (isa<ImplicitValueInitExpr>(expr)) {
      lowering_.copy(object, {}, type);
    } else if (const auto* text = dyn_cast<StringLiteral>(expr)) {
      lowering_.copy(object, {}, type);
      const auto bytes = std::min<std::int64_t>(text->getByteLength(), ir::as_integer(lowering_.size_of(type)).value());
      builder_.emit(ir::Copy{object, lowering_.address(text), int64(bytes)});
    } else if (const auto* construction = dyn_cast<CXXConstructExpr>(expr)) {
      for_each_element(object, type, [&](const ir::Expr& element) { lowering_.construct(element, construction); });
    } else if (const auto* call = dyn_cast<CallExpr>(expr); call != nullptr && call->isPRValue()) {
      lowering_.call(call, object);
    } else if (const auto* lambda = dyn_cast<LambdaExpr>(expr)) {
      for (const auto& [field, captured] : llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits()))
        if (captured != nullptr) lowering_.initialise(slot(object, field), field->getType(), captured);
    } else if (const auto* view = dyn_cast<CXXStdInitializerListExpr>(expr)) {
      const Expr* array = view->getSubExpr();
      builder_.emit(ir::Store{object, lowering_.address(array)});
      builder_.emit(ir::Store{ir::member(object, 8), lowering_.extent_of(context_.getAsArrayType(array->getType()))});
    } else if (const auto* elements = dyn_cast<ArrayInitLoopExpr>(expr);
               elements != nullptr && type.isTriviallyCopyableType(context_)) {
      lowering_.copy(object, lowering_.address(elements->getCommonExpr()), type);
    } else if (choice != nullptr) {
      builder_.emit(ir::If{lowering_.condition(choice->getCond()),
                           builder_.collect([&] { fill(object, type, choice->getTrueExpr()); }),
                           builder_.collect([&] { fill(object, type, choice->getFalseExpr()); })});
    } else {
      lowering_.copy(object, lowering_.address(expr), type);
    }
  }

  /// Where a member lies. For a reference, that is the pointer and not its target.
  Place slot(const ir::Expr& record, const FieldDecl* field) const {
    if (!field->getType()->isReferenceType()) return lowering_.field_of(record, field);
    return Place::at(ir::member(record, offset_of(field), field->getNameAsString()), ir::Type::Pointer);
  }

 private:
  static const Expr* unwrap(const Expr* expr) {
    expr = expr->IgnoreParens();
    if (const auto* full = dyn_cast<FullExpr>(expr)) return unwrap(full->getSubExpr());
    if (const auto* bound = dyn_cast<CXXBindTemporaryExpr>(expr)) return unwrap(bound->getSubExpr());
    if (const auto* argument = dyn_cast<CXXDefaultArgExpr>(expr)) return unwrap(argument->getExpr());
    if (const auto* member = dyn_cast<CXXDefaultInitExpr>(expr)) return unwrap(member->getExpr());
    if (const auto* list = dyn_cast<InitListExpr>(expr);
        list != nullptr && (list->isTransparent() || list->isStringLiteralInit()))
      return unwrap(list->getInit(0));
    const auto* conversion = dyn_cast<CastExpr>(expr);
    const bool keeps_object =
        conversion != nullptr &&
        llvm::is_contained({CK_NoOp, CK_ConstructorConversion, CK_UserDefinedConversion}, conversion->getCastKind());
    return keeps_object ? unwrap(conversion->getSubExpr()) : expr;
  }

  static bool is_zero(const Expr* expr) { return expr == nullptr || isa<ImplicitValueInitExpr>(expr); }

  void repeat(const ir::Expr& array, QualType element, std::int64_t first, const ir::Expr& end,
              llvm::function_ref<void(const ir::Expr&)> work) {
    const ir::Expr index = builder_.add({.type = ir::Type::Int64});
    const ir::Expr address = ir::element(array, {index, lowering_.size_of(element), end});
    builder_.emit(ir::Loop{.counter = index->variable,
                           .start = int64(first),
                           .limit = end,
                           .step = int64(1),
                           .body = builder_.collect([&] { work(address); }),
                           .promise = ir::Promise::Seq});
  }

  void for_each_element(const ir::Expr& object, QualType type, llvm::function_ref<void(const ir::Expr&)> work) {
    const QualType element = context_.getBaseElementType(type);
    if (!type->isArrayType()) {
      work(object);
    } else if (!builder_.collect([&] { work(object); }).empty()) {
      repeat(object, element, 0, lowering_.size_of(type) / lowering_.size_of(element), work);
    }
  }

  void fill_list(const ir::Expr& object, QualType type, ArrayRef<Expr*> values, const Expr* filler,
                 const FieldDecl* union_member) {
    const bool leaves_zeros = std::ranges::any_of(values, is_zero) || (filler != nullptr && is_zero(filler)) ||
                              values.empty() || type->isUnionType();
    if (leaves_zeros) lowering_.copy(object, {}, type);
    if (const ArrayType* array = context_.getAsArrayType(type)) {
      fill_array(object, array, values, filler);
    } else if (type->isUnionType()) {
      if (union_member != nullptr && !values.empty()) fill_member(object, union_member, values[0]);
    } else {
      fill_record(object, type->getAsRecordDecl(), values);
    }
  }

  void fill_array(const ir::Expr& object, const ArrayType* array, ArrayRef<Expr*> values, const Expr* filler) {
    const QualType element = array->getElementType();
    const ir::Expr extent = lowering_.extent_of(array);
    const auto fill_at = [&](const ir::Expr& address, const Expr* value) {
      lowering_.initialise(lowering_.object_at(address, element), element, value);
    };
    const auto count = static_cast<std::int64_t>(values.size());
    for (std::int64_t index = 0; index < count; ++index)
      if (!is_zero(values[index]))
        fill_at(ir::element(object, {int64(index), lowering_.size_of(element), extent}), values[index]);
    if (!is_zero(filler))
      repeat(object, element, count, extent, [&](const ir::Expr& address) { fill_at(address, filler); });
  }

  void fill_record(const ir::Expr& object, const RecordDecl* record, ArrayRef<Expr*> values) {
    if (const auto* derived = dyn_cast<CXXRecordDecl>(record)) {
      for (const CXXBaseSpecifier& base : derived->bases())
        fill(ir::member(object, offset_of(derived, base.getType()->getAsCXXRecordDecl())), base.getType(),
             values.consume_front());
    }
    for (const FieldDecl* field : record->fields())
      if (!field->isUnnamedBitField() && !values.empty()) fill_member(object, field, values.consume_front());
  }

  void fill_member(const ir::Expr& object, const FieldDecl* field, const Expr* value) {
    if (is_zero(value)) return;
    if (!isa<CXXDefaultInitExpr>(value)) {
      lowering_.initialise(slot(object, field), field->getType(), value);
      return;
    }
    // In a member's default initialiser, `this` is the object that is being built.
    Lowering inner(lowering_.functions, builder_, lowering_.function, nullptr);
    inner.bind({}, Place::of(object));
    inner.initialise(slot(object, field), field->getType(), value);
  }

  Lowering& lowering_;
  Builder& builder_ = lowering_.builder;
  ASTContext& context_ = lowering_.context;
};

}  // namespace

void Lowering::initialise(const Place& object, QualType type, const Expr* initialiser) {
  if (is_aggregate(type)) {
    Initialiser(*this).fill(object.expr, type, initialiser);
  } else {
    builder.write(object, type->isReferenceType() ? address(initialiser) : value(initialiser));
  }
}

void Lowering::initialise_members(const CXXConstructorDecl* constructor) {
  const CXXRecordDecl* record = constructor->getParent();
  if (record->isDynamicClass())
    program.fail(constructor->getLocation(),
                 "device code cannot make an object of a class with virtual functions or bases");
  const ir::Expr object = places.at({}).expr;
  for (const CXXCtorInitializer* entry : constructor->inits()) {
    const Expr* initialiser = entry->getInit();
    if (const FieldDecl* field = entry->getAnyMember()) {
      std::int64_t offset = 0;
      if (const IndirectFieldDecl* nested = entry->getIndirectMember())
        for (const NamedDecl* step : nested->chain().drop_back()) offset += offset_of(cast<FieldDecl>(step));
      initialise(Initialiser(*this).slot(advance(object, int64(offset)), field), field->getType(), initialiser);
    } else {
      const std::int64_t offset =
          entry->isBaseInitializer() ? offset_of(record, entry->getBaseClass()->getAsCXXRecordDecl()) : 0;
      initialise(Place::at(advance(object, int64(offset))), initialiser->getType(), initialiser);
    }
  }
}

void Lowering::copy(const ir::Expr& destination, const ir::Expr& source, QualType type) {
  ir::Expr bytes = size_of(type);
  // A base class may share its padding, and an empty one all of itself, with other parts of the object.
  if (const CXXRecordDecl* record = type->getAsCXXRecordDecl()) {
    if (record->isEmpty()) return;
    bytes = int64(context.getASTRecordLayout(record).getDataSize().getQuantity());
  }
  const auto known = ir::as_integer(bytes);
  const int alignment = known ? std::gcd(alignment_of(type), static_cast<int>(*known % 4096)) : alignment_of(type);
  builder.emit(ir::Copy{destination, source, bytes, alignment});
}

}  // namespace acctune::frontend
