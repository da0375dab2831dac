// Types, variables and members.
#include "frontend/device/lowering.h"
#include "frontend/device/region_inputs.h"
#include "ir/walk.h"

namespace acctune::frontend {
namespace {

/// Whether destroying an object of the type runs no statement.
bool dies_quietly(const ASTContext& context, QualType type) {
  const CXXRecordDecl* record = context.getBaseElementType(type)->getAsCXXRecordDecl();
  if (record == nullptr || record->hasTrivialDestructor()) return true;
  const CXXDestructorDecl* destructor = record->getDestructor();
  const auto* body = destructor != nullptr ? dyn_cast_or_null<CompoundStmt>(destructor->getBody()) : nullptr;
  const bool is_empty = destructor == nullptr || destructor->isDefaulted() || (body != nullptr && body->body_empty());
  return is_empty &&
         std::ranges::all_of(parts_of(record), [&](const Part& part) { return dies_quietly(context, part.type); });
}

Place allocate(Lowering& lowering, ir::Variable variable, QualType type, SourceLocation location) {
  if (!dies_quietly(lowering.context, type)) {
    lowering.program.fail(
        location, fmt::format("'{}' has a destructor, which device code cannot run", type_name(lowering.context, type)),
        "make the object outside the compute construct, and use it by reference");
  }
  if (!is_aggregate(type)) variable.element = variable.type;
  variable.is_restrict = false;
  const ir::Expr bytes = lowering.size_of(type);
  return lowering.object_at(lowering.builder.storage(std::move(variable), bytes, lowering.alignment_of(type)), type);
}

void bind_reference(Lowering& lowering, const VarDecl* variable) {
  const DataPath path = DataPath::of(variable);
  const ir::Expr target = lowering.address(variable->getInit());
  const ir::Expr pointer =
      lowering.builder.declare(lowering.describe(path, variable->getType(), variable->getLocation()));
  lowering.builder.assign(pointer, target);
  lowering.bind(path, lowering.object_at(pointer, variable->getType().getNonReferenceType()));
}

/// A global as a function sees it.
Place global(Lowering& lowering, const VarDecl* variable, const Expr* mention) {
  const Expr* initialiser = variable->getAnyInitializer();
  const QualType type = variable->getType();
  // The host could not name such a constant to the runtime, so the device makes its own.
  const bool is_hidden =
      variable->isStaticLocal() || variable->isStaticDataMember() || isa<VarTemplateSpecializationDecl>(variable);
  if (is_hidden && initialiser != nullptr && is_read_only(lowering.context, type)) {
    Place object = lowering.temporary(type, mention->getExprLoc());
    lowering.initialise(object, type, initialiser);
    return object;
  }
  if (const CXXRecordDecl* record = type->getAsCXXRecordDecl(); record != nullptr && record->isEmpty())
    return Place::at(null_pointer());
  if (variable->hasLocalStorage() || variable->isStaticLocal() || variable->getTLSKind() != VarDecl::TLS_None)
    lowering.program.fail(mention->getExprLoc(),
                          fmt::format("a device function cannot reach '{}'", variable->getNameAsString()),
                          "pass it as an argument");
  return lowering.object_at(ir::global(lowering.functions.require(variable, lowering.function)), mention->getType());
}

}  // namespace

ir::Type Lowering::type_of(QualType type, SourceLocation location) const {
  if (const std::optional<ir::Type> scalar = scalar_type(context, type)) return *scalar;
  const bool is_too_wide = type->isFloatingType();
  program.fail(location, fmt::format("devices have no type '{}'", type_name(context, type)),
               is_too_wide ? "use float or double" : "");
}

ir::Variable Lowering::describe(const DataPath& path, QualType type, SourceLocation location) const {
  ir::Variable variable{.name = to_string(path),
                        .type = is_aggregate(type) ? ir::Type::Pointer : type_of(type, location),
                        .is_restrict = type.isRestrictQualified()};
  if (variable.type != ir::Type::Pointer) return variable;
  QualType element = type.getNonReferenceType();
  if (type->isPointerType()) element = type->getPointeeType();
  variable.element = scalar_type(context, context.getBaseElementType(element)).value_or(ir::Type::Void);
  return variable;
}

ir::Expr Lowering::size_of(QualType type) {
  if (const ArrayType* array = context.getAsArrayType(type)) {
    const ir::Expr extent = extent_of(array);
    return extent ? extent * size_of(array->getElementType()) : int64(0);
  }
  if (type->isIncompleteType() || type->isFunctionType()) return int64(1);  // As GNU C counts void.
  return int64(context.getTypeSizeInChars(type).getQuantity());
}

int Lowering::alignment_of(QualType type) const {
  return static_cast<int>(context.getTypeAlignInChars(context.getBaseElementType(type)).getQuantity());
}

ir::Expr Lowering::extent_of(const ArrayType* array) {
  if (const auto* fixed = dyn_cast<ConstantArrayType>(array)) return int64(fixed->getSExtSize());
  const auto* variable = dyn_cast<VariableArrayType>(array);
  if (variable == nullptr) return {};
  const Expr* size = variable->getSizeExpr();
  if (const auto found = extents.find(size); found != extents.end()) return found->second;
  if (const std::optional<ir::Expr> known = constant(size)) return int64(*known);
  if (const ir::Expr passed = inputs != nullptr ? inputs->extent(size) : ir::Expr()) return passed;
  return int64(value(size));
}

void Lowering::fix_extents(QualType type) {
  for (type = type.getNonReferenceType(); !type.isNull() && type->isVariablyModifiedType();
       type = element_of(context, type)) {
    const VariableArrayType* array = context.getAsVariableArrayType(type);
    if (array == nullptr || extents.contains(array->getSizeExpr())) continue;
    const ir::Expr extent = extent_of(array);
    const Expr* size = array->getSizeExpr();
    const std::optional<DataPath> path = path_of(size);
    const bool is_steady = path && path->variable() != nullptr && !ir::contains(extent, ir::Op::Load) &&
                           !functions.uses(function).may_change(function->getBody(), *path);
    extents[size] = is_steady ? extent : builder.snapshot(extent);
  }
}

Place Lowering::object_at(const ir::Expr& address, QualType type) const {
  return Place::at(address, scalar_type(context, type).value_or(ir::Type::Void));
}

Place Lowering::temporary(QualType type, SourceLocation location) {
  ir::Variable variable = describe({}, type, location);
  variable.name.clear();
  return allocate(*this, std::move(variable), type, location);
}

Place Lowering::create(const DataPath& path, QualType type, SourceLocation location) {
  ir::Variable variable = describe(path, type, location);
  Place object = is_aggregate(type) || builder.is_addressed(path)
                     ? allocate(*this, std::move(variable), type, location)
                     : Place::in(builder.declare(std::move(variable)), path);
  bind(path, object);
  return object;
}

void Lowering::bind_object(const ir::Expr& object) {
  const CXXRecordDecl* record = cast<CXXMethodDecl>(function)->getParent();
  if (!record->isLambda()) {
    bind({}, Place::of(object));
    return;
  }
  functions.closures.insert(record);
  for (const auto& [capture, field] : llvm::zip(record->captures(), record->fields())) {
    const Place held = field_of(object, field);
    if (capture.capturesVariable()) bind(DataPath::of(capture.getCapturedVar()), held);
    if (capture.capturesThis()) bind({}, Place::of(field->getType()->isPointerType() ? builder.read(held) : held.expr));
  }
}

Place Lowering::field_of(const ir::Expr& record, const FieldDecl* field) const {
  const QualType type = field->getType();
  if (type->isPointerType() || is_std_vector(type)) functions.followed.insert(field);
  const std::int64_t alignment = type->isReferenceType() ? 8 : alignment_of(type);
  const auto first_bit = static_cast<std::int64_t>(context.getFieldOffset(field));
  const std::int64_t offset = first_bit / 8 / alignment * alignment;
  Place member = object_at(ir::member(record, offset, field->getNameAsString()), type);
  member.first_bit = static_cast<int>(first_bit - 8 * offset);
  if (field->isBitField()) member.bits = static_cast<int>(field->getBitWidthValue());
  const bool is_aligned = field->isBitField() ? member.first_bit + member.bits <= 8 * alignment : member.first_bit == 0;
  if (!is_aligned || context.getASTRecordLayout(field->getParent()).getSize().getQuantity() % alignment != 0)
    program.fail(field->getLocation(),
                 fmt::format("a device cannot reach the packed member '{}'", field->getNameAsString()),
                 "GPUs need every value at a multiple of its size");
  return type->isReferenceType() ? object_at(builder.read(member), type.getNonReferenceType()) : member;
}

void Lowering::declare(const VarDecl* variable) {
  const QualType type = variable->getType();
  if (variable->hasExternalStorage()) return;
  if (variable->isStaticLocal() && !is_read_only(context, type)) {
    program.fail(variable->getLocation(),
                 fmt::format("device code cannot have the static variable '{}'", variable->getNameAsString()),
                 "move it to file scope and name it in a declare directive, or make it const");
  }
  fix_extents(type);
  const DataPath path = DataPath::of(variable);
  const Expr* initialiser = variable->getInit();
  const std::optional<ir::Expr> known =
      initialiser != nullptr && type.isConstQualified() ? constant(initialiser) : std::nullopt;
  if (type->isReferenceType()) {
    bind_reference(*this, variable);
  } else if (known) {
    bind(path, Place::of(*known));
  } else {
    const Place object = create(path, type, variable->getLocation());
    if (initialiser != nullptr) initialise(object, type, initialiser);
  }
  if (const auto* whole = dyn_cast<DecompositionDecl>(variable)) {
    for (const BindingDecl* binding : whole->bindings()) {
      if (const VarDecl* holder = binding->getHoldingVar()) declare(holder);
      bind(DataPath::of(binding), place(binding->getBinding()));
    }
  }
}

bool Lowering::is_input(const DataPath& path) const {
  DataPath prefix{path.root, {}};
  for (const FieldDecl* field : path.members) {
    if (places.contains(prefix)) return false;
    prefix.members.push_back(field);
  }
  return inputs != nullptr && !places.contains(path);
}

/// `mention` is `this`, or names a variable.
Place Lowering::named(const Expr* mention) {
  const DataPath path = path_of(mention).value();
  if (const auto found = places.find(path); found != places.end()) return found->second;
  if (const std::optional<ir::Expr> known = constant(mention)) return Place::of(*known);
  if (inputs != nullptr) return inputs->variable(path, mention);
  if (path.variable() == nullptr)
    program.fail(mention->getExprLoc(), fmt::format("a device function cannot reach '{}'", to_string(path)));
  return global(*this, path.variable(), mention);
}

}  // namespace acctune::frontend
