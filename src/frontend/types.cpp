#include "frontend/types.h"

namespace acctune::frontend {
namespace {

std::optional<ir::Type> integer_type(std::uint64_t bits, bool is_signed) {
  switch (bits) {
    case 8: return is_signed ? ir::Type::Int8 : ir::Type::UInt8;
    case 16: return is_signed ? ir::Type::Int16 : ir::Type::UInt16;
    case 32: return is_signed ? ir::Type::Int32 : ir::Type::UInt32;
    case 64: return is_signed ? ir::Type::Int64 : ir::Type::UInt64;
    default: return std::nullopt;
  }
}

}  // namespace

std::optional<ir::Type> scalar_type(const ASTContext& context, QualType type) {
  if (type->isVoidType()) return ir::Type::Void;
  if (type->isBooleanType()) return ir::Type::Bool;
  if (type->isPointerType() || type->isReferenceType() || type->isNullPtrType()) return ir::Type::Pointer;
  if (type->isIntegralOrEnumerationType() && !type->isBitIntType())
    return integer_type(context.getTypeSize(type), type->isSignedIntegerOrEnumerationType());
  const auto* complex = type->getAs<ComplexType>();
  const QualType part = complex != nullptr ? complex->getElementType() : type;
  if (part->isSpecificBuiltinType(BuiltinType::Float))
    return complex != nullptr ? ir::Type::ComplexFloat32 : ir::Type::Float32;
  if (part->isSpecificBuiltinType(BuiltinType::Double))
    return complex != nullptr ? ir::Type::ComplexFloat64 : ir::Type::Float64;
  return std::nullopt;
}

QualType element_of(const ASTContext& context, QualType type) {
  if (const ArrayType* array = context.getAsArrayType(type)) return array->getElementType();
  return type->isPointerType() ? type->getPointeeType() : QualType();
}

bool is_read_only(const ASTContext& context, QualType type) {
  const QualType element = context.getBaseElementType(type);
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  return element.isConstQualified() && (record == nullptr || !record->hasDefinition() || !record->hasMutableFields());
}

bool is_std_vector(QualType type) {
  const auto* record = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  return record != nullptr && record->isInStdNamespace() && record->getName() == "vector" &&
         !record->getTemplateArgs()[0].getAsType()->isBooleanType();
}

bool is_closure(QualType type) {
  const CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isLambda();
}

QualType container_element(const ASTContext& context, QualType type) {
  if (type->isArrayType()) return element_of(context, type);
  const auto* record = dyn_cast_or_null<ClassTemplateSpecializationDecl>(type->getAsCXXRecordDecl());
  const bool is_std_array = record != nullptr && record->isInStdNamespace() && record->getName() == "array";
  return is_std_array || is_std_vector(type) ? record->getTemplateArgs()[0].getAsType() : QualType();
}

QualType declared_array(const Expr* mention) {
  const auto* name = dyn_cast<DeclRefExpr>(mention);
  const auto* parameter = name != nullptr ? dyn_cast<ParmVarDecl>(name->getDecl()) : nullptr;
  if (parameter == nullptr) return {};
  const QualType type = parameter->getOriginalType();
  return type->isArrayType() && !type->isIncompleteArrayType() ? type : QualType();
}

bool has_plain_members(const RecordDecl* record) {
  const auto* derived = dyn_cast<CXXRecordDecl>(record);
  return !record->isUnion() && (derived == nullptr || !derived->isDynamicClass()) &&
         std::ranges::none_of(record->fields(), &FieldDecl::isBitField);
}

std::string type_name(const ASTContext& context, QualType type) {
  return type.getUnqualifiedType().getAsString(context.getPrintingPolicy());
}

std::optional<int> index_in_pack(const ValueDecl* variable) {
  const auto* function =
      isa_and_nonnull<ParmVarDecl>(variable) ? dyn_cast<FunctionDecl>(variable->getDeclContext()) : nullptr;
  const FunctionDecl* pattern = function != nullptr ? function->getTemplateInstantiationPattern() : nullptr;
  const auto is_namesake = [&](const ParmVarDecl* other) { return other->getName() == variable->getName(); };
  if (pattern == nullptr || std::ranges::none_of(pattern->parameters(), [&](const ParmVarDecl* other) {
        return other->isParameterPack() && is_namesake(other);
      }))
    return std::nullopt;
  return std::ranges::count_if(function->parameters().take_front(cast<ParmVarDecl>(variable)->getFunctionScopeIndex()),
                               is_namesake);
}

std::int64_t offset_of(const FieldDecl* field) {
  return static_cast<std::int64_t>(field->getASTContext().getFieldOffset(field) / 8);
}

std::int64_t offset_of(const CXXRecordDecl* derived, const CXXRecordDecl* base) {
  return derived->getASTContext().getASTRecordLayout(derived).getBaseClassOffset(base).getQuantity();
}

std::vector<Part> parts_of(const RecordDecl* record) {
  std::vector<Part> parts;
  if (const auto* derived = dyn_cast<CXXRecordDecl>(record)) {
    for (const CXXBaseSpecifier& base : derived->bases())
      if (!base.isVirtual())
        parts.push_back({offset_of(derived, base.getType()->getAsCXXRecordDecl()), base.getType()});
  }
  for (const FieldDecl* field : record->fields()) parts.push_back({offset_of(field), field->getType(), field});
  return parts;
}

std::optional<DataPath> path_of(const Expr* expr) {
  expr = expr->IgnoreParenImpCasts();
  if (isa<CXXThisExpr>(expr)) return DataPath{};
  if (const auto* name = dyn_cast<DeclRefExpr>(expr)) {
    if (isa<VarDecl, BindingDecl>(name->getDecl())) return DataPath::of(name->getDecl());
    return std::nullopt;
  }
  const auto* member = dyn_cast<MemberExpr>(expr);
  if (member == nullptr) return std::nullopt;
  if (isa<VarDecl>(member->getMemberDecl())) return DataPath::of(member->getMemberDecl());
  const auto* field = dyn_cast<FieldDecl>(member->getMemberDecl());
  std::optional<DataPath> path = path_of(member->getBase());
  if (field == nullptr || field->isBitField() || !path) return std::nullopt;
  path->members.push_back(field);
  return path;
}

std::string to_string(const DataPath& path) {
  std::string text = path.root != nullptr ? path.root->getNameAsString() : "this";
  const auto is_indirect = [](QualType type) {
    return type.getNonReferenceType()->isPointerType() || type->isArrayType();
  };
  bool through_pointer = path.root == nullptr || is_indirect(path.root->getType());
  for (const FieldDecl* field : path.members) {
    if (field->isAnonymousStructOrUnion()) continue;
    text += (through_pointer ? "->" : ".") + field->getNameAsString();
    through_pointer = is_indirect(field->getType());
  }
  return text;
}

void for_each_node(const Stmt* root, llvm::function_ref<void(const Stmt*)> visit) {
  if (root == nullptr) return;
  visit(root);
  for (const Stmt* child : root->children()) for_each_node(child, visit);
}

bool mentions(const Stmt* stmt, const DataPath& path) {
  bool found = false;
  for_each_node(stmt, [&](const Stmt* node) {
    found = found || (isa<DeclRefExpr, MemberExpr, CXXThisExpr>(node) && path_of(cast<Expr>(node)) == path);
  });
  return found;
}

}  // namespace acctune::frontend
