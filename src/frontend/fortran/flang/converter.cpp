#include "frontend/fortran/flang/converter.h"

#include <llvm/ADT/bit.h>

namespace acctune::frontend::fortran {
namespace {

using Fortran::common::TypeCategory;
using semantics::Attr;
using Flag = semantics::Symbol::Flag;

template <class T>
using KindOf = decltype(T::kind);
template <class T>
using ImaginaryOf = decltype(std::declval<T>().AIMAG());
template <class T>
using BitsOf = decltype(std::declval<T>().RawBits());
template <class T>
using TruthOf = decltype(std::declval<T>().IsTrue());

constexpr Type kIndexType{Category::Integer, 8};

Expr unsupported(const char* what) { return {.op = Op::Unsupported, .text = what}; }

Expr node(Op op, Expr first, Expr second = {}, Expr third = {}) {
  Expr made{.op = op};
  made.operands.push_back(std::move(first));
  if (second || third || op == Op::Substring) made.operands.push_back(std::move(second));
  if (third || op == Op::Substring) made.operands.push_back(std::move(third));
  return made;
}

Category category_of(TypeCategory category) {
  switch (category) {
    case TypeCategory::Integer: return Category::Integer;
    case TypeCategory::Real: return Category::Real;
    case TypeCategory::Complex: return Category::Complex;
    case TypeCategory::Logical: return Category::Logical;
    case TypeCategory::Character: return Category::Character;
    case TypeCategory::Derived: return Category::Derived;
    default: return Category::None;
  }
}

/// Flang instantiates everything for every kind. Leaving out those that no device has halves the compile time.
template <class T>
constexpr bool has_values() {
  if constexpr (kHas<KindOf, T>) {
    if (T::category == TypeCategory::Real || T::category == TypeCategory::Complex) return T::kind == 4 || T::kind == 8;
    return T::category != TypeCategory::Unsigned && T::kind <= (T::category == TypeCategory::Character ? 1 : 8);
  }
  return true;
}

Shape shape_of(const semantics::Symbol& symbol, const semantics::ObjectEntityDetails& object) {
  const semantics::ArraySpec& shape = object.shape();
  if (shape.empty()) return Shape::Scalar;
  if (shape.IsAssumedRank()) return Shape::AssumedRank;
  if (symbol.attrs().HasAny({Attr::ALLOCATABLE, Attr::POINTER})) return Shape::Deferred;
  if (shape.back().ubound().isColon()) return Shape::AssumedShape;
  return shape.back().ubound().isStar() ? Shape::AssumedSize : Shape::Explicit;
}

Scope::Kind kind_of(const semantics::Scope& scope) {
  switch (scope.kind()) {
    case semantics::Scope::Kind::Global: return Scope::Kind::Global;
    case semantics::Scope::Kind::Module: return Scope::Kind::Module;
    case semantics::Scope::Kind::MainProgram: return Scope::Kind::Program;
    case semantics::Scope::Kind::Subprogram: return Scope::Kind::Procedure;
    default: return Scope::Kind::Other;
  }
}

bool is_dummy(const semantics::Symbol& symbol) {
  if (const auto* object = symbol.detailsIf<semantics::ObjectEntityDetails>()) return object->isDummy();
  if (const auto* entity = symbol.detailsIf<semantics::EntityDetails>()) return entity->isDummy();
  if (const auto* procedure = symbol.detailsIf<semantics::ProcEntityDetails>()) return procedure->isDummy();
  const auto* interface = symbol.detailsIf<semantics::SubprogramDetails>();
  return interface != nullptr && interface->isDummy();
}

/// A submodule of this file lies inside its ancestors, which come from module files.
bool holds_source(const semantics::Scope& scope) {
  const auto& inner = scope.children();
  return !scope.IsModuleFile() || std::any_of(inner.begin(), inner.end(), [](const semantics::Scope& each) {
    return each.IsSubmodule() && holds_source(each);
  });
}

/// What a name stands for. Unlike Symbol::GetUltimate, it stops at the private copies of `do concurrent`.
const semantics::Symbol* resolved(const semantics::Symbol* symbol) {
  if (symbol->test(Flag::LocalityLocal) || symbol->test(Flag::LocalityLocalInit)) return symbol;
  if (const auto* used = symbol->detailsIf<semantics::UseDetails>()) return resolved(&used->symbol());
  if (const auto* hosted = symbol->detailsIf<semantics::HostAssocDetails>()) return resolved(&hosted->symbol());
  const auto* generic = symbol->detailsIf<semantics::GenericDetails>();
  return generic != nullptr && generic->specific() != nullptr ? resolved(generic->specific()) : symbol;
}

}  // namespace

class Converter::Visitor {
 public:
  explicit Visitor(Converter& converter) : converter_(converter) {}

  template <class T>
  Expr of(const evaluate::Expr<T>& typed) {
    Expr made;
    if constexpr (has_values<T>()) {
      made = std::visit(*this, typed.u);
    } else {
      made = unsupported("a value of this kind");
    }
    if constexpr (kHas<KindOf, T> || std::is_same_v<T, evaluate::SomeDerived>) {
      made.type = converter_.type(typed.GetType());
      made.rank = typed.Rank();
    }
    return made;
  }
  template <class Held>
  Expr operator()(const Held& held) {
    return of(held);
  }

 private:
  template <class T>
  Expr of(const T* optional) {
    return optional != nullptr ? of(*optional) : Expr();
  }

  // Designators.
  Expr of(const semantics::SymbolRef& symbol) { return converter_.name(&*symbol); }
  Expr of(const evaluate::DataRef& data) { return std::visit(*this, data.u); }
  Expr of(const evaluate::NamedEntity& entity) {
    return entity.IsSymbol() ? converter_.name(&entity.GetLastSymbol()) : of(entity.GetComponent());
  }
  Expr of(const evaluate::Component& component) {
    Expr made = node(Op::Component, of(component.base()));
    made.symbol = converter_.symbol(component.GetLastSymbol());
    made.type = made.symbol->type;
    made.rank = component.Rank();
    return made;
  }
  Expr of(const evaluate::ArrayRef& reference) {
    Expr made = node(Op::Subscripted, of(reference.base()));
    made.type = made[0].type;
    made.rank = reference.Rank();
    for (const evaluate::Subscript& subscript : reference.subscript())
      made.operands.push_back(std::visit(*this, subscript.u));
    return made;
  }
  Expr of(const evaluate::IndirectSubscriptIntegerExpr& index) { return of(index.value()); }
  Expr of(const evaluate::Triplet& range) {
    return node(Op::Triplet, of(range.GetLower()), of(range.GetUpper()), of(range.GetStride()));
  }
  static Expr of(const evaluate::CoarrayRef& /*reference*/) { return unsupported("a coindexed object"); }
  Expr of(const evaluate::Substring& part) {
    const auto* parent = part.GetParentIf<evaluate::DataRef>();
    if (parent == nullptr) return unsupported("a substring of a literal");
    return node(Op::Substring, of(*parent), of(part.GetLower()), of(part.GetUpper()));
  }
  Expr of(const evaluate::ComplexPart& part) {
    return node(part.part() == evaluate::ComplexPart::Part::RE ? Op::RealPart : Op::ImaginaryPart, of(part.complex()));
  }
  template <class T>
  Expr of(const evaluate::Designator<T>& designator) {
    return std::visit(*this, designator.u);
  }
  Expr of(const evaluate::DescriptorInquiry& inquiry) {
    using Field = evaluate::DescriptorInquiry::Field;
    if (inquiry.field() == Field::Stride || inquiry.field() == Field::Rank) return unsupported("an assumed rank");
    Expr made = node(inquiry.field() == Field::Len ? Op::Length : Op::LowerBound, of(inquiry.base()));
    if (inquiry.field() == Field::Extent) made.op = Op::Extent;
    made.integer = inquiry.dimension();
    return made;
  }
  static Expr of(const evaluate::TypeParamInquiry& /*inquiry*/) { return unsupported("a length type parameter"); }

  // Constants and constructors.
  template <class Number>
  static Expr scalar(const Number& number, Type type) {
    Expr made{.op = Op::Constant, .type = type};
    if constexpr (kHas<ImaginaryOf, Number>) {
      made = node(Op::MakeComplex, scalar(number.REAL(), {Category::Real, type.kind}),
                  scalar(number.AIMAG(), {Category::Real, type.kind}));
      made.type = type;
    } else if constexpr (kHas<BitsOf, Number>) {
      const std::uint64_t bits = number.RawBits().ToUInt64();
      made.real =
          type.kind == 4 ? llvm::bit_cast<float>(static_cast<std::uint32_t>(bits)) : llvm::bit_cast<double>(bits);
    } else if constexpr (kHas<TruthOf, Number>) {
      made.integer = number.IsTrue() ? 1 : 0;
    } else {
      made.integer = number.ToInt64();
    }
    return made;
  }
  Expr scalar(const evaluate::StructureConstructorValues& values, Type type) {
    Expr made{.op = Op::Structure, .type = type};
    for (const auto& [component, value] : values) {
      made.operands.push_back(node(Op::Field, of(value.value())));
      made.operands.back().symbol = converter_.symbol(*component);
    }
    return made;
  }
  template <class T>
  Expr of(const evaluate::Constant<T>& constant) {
    const Type type = converter_.type(constant.GetType());
    Expr made{.op = Op::Array, .shape = constant.shape()};
    if constexpr (T::category == TypeCategory::Character) {
      for (size_t index = 0; index < constant.size(); ++index) {
        const std::string text = constant.values().substr(index * constant.LEN(), constant.LEN());
        made.operands.push_back({.op = Op::Constant, .type = type, .text = text});
      }
    } else {
      for (const auto& value : constant.values()) made.operands.push_back(scalar(value, type));
    }
    return made.shape.empty() ? made[0] : made;
  }
  template <class T>
  void add_elements(Expr& list, const evaluate::ArrayConstructorValues<T>& values) {
    for (const auto& value : values) list.operands.push_back(std::visit(*this, value.u));
  }
  template <class T>
  Expr of(const evaluate::ArrayConstructor<T>& constructor) {
    Expr made{.op = Op::Array};
    add_elements<T>(made, constructor);
    return made;
  }
  template <class T>
  Expr of(const evaluate::ImpliedDo<T>& loop) {
    Expr made = node(Op::ImpliedDo, of(loop.lower()), of(loop.upper()), of(loop.stride()));
    made.text = loop.name().ToString();
    add_elements<T>(made, loop.values());
    return made;
  }
  static Expr of(const evaluate::ImpliedDoIndex& index) {
    return {.op = Op::ImpliedIndex, .text = index.name.ToString()};
  }
  Expr of(const evaluate::StructureConstructor& constructor) { return scalar(constructor.values(), {}); }
  static Expr of(const evaluate::NullPointer& /*null*/) { return {.op = Op::Null}; }
  static Expr of(const evaluate::BOZLiteralConstant& bits) {
    return {.op = Op::Constant, .type = kIndexType, .integer = static_cast<std::int64_t>(bits.ToUInt64())};
  }

  // Operations.
  template <class Operation>
  Expr binary(Op op, const Operation& operation) {
    return node(op, of(operation.left()), of(operation.right()));
  }
  template <class To, TypeCategory From>
  Expr of(const evaluate::Convert<To, From>& operation) {
    return node(Op::Convert, of(operation.left()));
  }
  template <class T>
  Expr of(const evaluate::Parentheses<T>& operation) {
    return node(Op::Parentheses, of(operation.left()));
  }
  template <class T>
  Expr of(const evaluate::Negate<T>& operation) {
    return node(Op::Negate, of(operation.left()));
  }
  template <int Kind>
  Expr of(const evaluate::Not<Kind>& operation) {
    return node(Op::Not, of(operation.left()));
  }
  template <int Kind>
  Expr of(const evaluate::ComplexComponent<Kind>& operation) {
    return node(operation.isImaginaryPart ? Op::ImaginaryPart : Op::RealPart, of(operation.left()));
  }
  template <class T>
  Expr of(const evaluate::Add<T>& operation) {
    return binary(Op::Add, operation);
  }
  template <class T>
  Expr of(const evaluate::Subtract<T>& operation) {
    return binary(Op::Subtract, operation);
  }
  template <class T>
  Expr of(const evaluate::Multiply<T>& operation) {
    return binary(Op::Multiply, operation);
  }
  template <class T>
  Expr of(const evaluate::Divide<T>& operation) {
    return binary(Op::Divide, operation);
  }
  template <class T>
  Expr of(const evaluate::Power<T>& operation) {
    return binary(Op::Power, operation);
  }
  template <class T>
  Expr of(const evaluate::RealToIntPower<T>& operation) {
    return binary(Op::Power, operation);
  }
  template <class T>
  Expr of(const evaluate::Extremum<T>& operation) {
    return binary(operation.ordering == evaluate::Ordering::Greater ? Op::Max : Op::Min, operation);
  }
  template <int Kind>
  Expr of(const evaluate::ComplexConstructor<Kind>& operation) {
    return binary(Op::MakeComplex, operation);
  }
  template <int Kind>
  Expr of(const evaluate::Concat<Kind>& operation) {
    return binary(Op::Concatenate, operation);
  }
  template <int Kind>
  static Expr of(const evaluate::SetLength<Kind>& /*operation*/) {
    return unsupported("a change of a string's length");
  }
  template <int Kind>
  Expr of(const evaluate::LogicalOperation<Kind>& operation) {
    constexpr std::array kOps{Op::And, Op::Or, Op::Equivalent, Op::NotEquivalent};
    return binary(kOps.at(static_cast<size_t>(operation.logicalOperator)), operation);
  }
  template <class T>
  Expr of(const evaluate::Relational<T>& operation) {
    constexpr std::array kOps{Op::Less, Op::LessEqual, Op::Equal, Op::NotEqual, Op::GreaterEqual, Op::Greater};
    return binary(kOps.at(static_cast<size_t>(operation.opr)), operation);
  }
  Expr of(const evaluate::Relational<evaluate::SomeType>& operation) { return std::visit(*this, operation.u); }

  Expr of(const evaluate::ProcedureRef& reference) { return converter_.call(reference); }
  static Expr of(const evaluate::ProcedureDesignator& /*procedure*/) {
    return unsupported("a procedure as an argument or a pointer's target");
  }

  Converter& converter_;
};

Expr Converter::expr(const semantics::SomeExpr* typed) {
  return typed != nullptr ? Visitor(*this).of(*typed) : unsupported("an expression that Flang cannot type");
}

Expr Converter::integer(const semantics::SubscriptIntExpr& typed) { return Visitor(*this).of(typed); }

Expr Converter::name(const semantics::Symbol* named) {
  if (named == nullptr) return expr(nullptr);
  const Symbol* found = symbol(*named);
  return {.op = Op::Name, .type = found->type, .rank = found->rank(), .symbol = found};
}

Expr Converter::call(const evaluate::ProcedureRef& reference) {
  Expr made{.op = Op::Call};
  for (const auto& argument : reference.arguments()) {
    if (argument && argument->isAlternateReturn()) made = unsupported("an alternate return");
    const semantics::Symbol* assumed = argument ? argument->GetAssumedTypeDummy() : nullptr;
    made.operands.emplace_back();
    if (argument) made.operands.back() = assumed != nullptr ? name(assumed) : expr(argument->UnwrapExpr());
  }
  if (made.op != Op::Call) return made;
  if (const evaluate::SpecificIntrinsic* intrinsic = reference.proc().GetSpecificIntrinsic()) {
    made.op = Op::Intrinsic;
    made.text = intrinsic->name;
    return made;
  }
  const semantics::Symbol& callee = *reference.proc().GetSymbol();
  const auto* binding = callee.detailsIf<semantics::ProcBindingDetails>();
  made.symbol = symbol(binding != nullptr ? binding->symbol() : callee);
  if (binding != nullptr && !callee.attrs().test(Attr::NON_OVERRIDABLE)) {
    made.op = Op::Unsupported;
    made.text = "a type-bound call that depends on the dynamic type";
  }
  return made;
}

Type Converter::type(const std::optional<evaluate::DynamicType>& dynamic) {
  if (!dynamic || dynamic->IsTypelessIntrinsicArgument()) return {};
  if (dynamic->category() != TypeCategory::Derived) return {category_of(dynamic->category()), dynamic->kind()};
  if (dynamic->IsUnlimitedPolymorphic()) return {.is_polymorphic = true};
  return {Category::Derived, 0, record(dynamic->GetDerivedTypeSpec()), dynamic->IsPolymorphic()};
}

const Record* Converter::record(const semantics::DerivedTypeSpec& spec) {
  const semantics::Scope* members = spec.GetScope();
  const auto [entry, is_new] = records_.try_emplace(members);
  if (!is_new) return entry->second;
  Record& made = tree.records.emplace_back(Record{.name = spec.typeSymbol().name().ToString()});
  entry->second = &made;
  const auto* details = spec.typeSymbol().detailsIf<semantics::DerivedTypeDetails>();
  if (members == nullptr || details == nullptr) return &made;
  made.has_length_parameters = members->IsDerivedTypeWithLengthParameter();
  for (const semantics::SourceName& component : details->componentNames()) {
    if (const auto found = members->find(component); found != members->end())
      made.components.push_back(symbol(*found->second));
  }
  const Symbol* first = made.components.empty() ? nullptr : made.components[0];
  made.has_final = !details->finals().empty() || (first != nullptr && first->is_parent_component &&
                                                  first->type.record != nullptr && first->type.record->has_final);
  return &made;
}

void Converter::note_last_extent_one(const semantics::Symbol& named) {
  if (symbol(named)->is_dummy) symbols_.at(resolved(&named))->is_open_ended = true;
}

void Converter::describe_object(const semantics::Symbol& original, Symbol& made) {
  if (const auto* association = original.detailsIf<semantics::AssocEntityDetails>()) {
    made.role = Role::Association;
    made.bounds.resize(std::max(original.Rank(), 0));
    if (made.rank() > 0) made.shape = Shape::AssumedShape;
    made.value = expr(association->expr() ? &*association->expr() : nullptr);
    return;
  }
  made.role = original.attrs().test(Attr::PARAMETER) ? Role::Constant : Role::Variable;
  if (const semantics::DeclTypeSpec* declared = original.GetType();
      declared != nullptr && declared->category() == semantics::DeclTypeSpec::Character) {
    if (const auto& length = declared->characterTypeSpec().length().GetExplicit())
      made.length = Visitor(*this).of(*length);
  }
  const auto* object = original.detailsIf<semantics::ObjectEntityDetails>();
  if (object == nullptr) return;
  made.shape = shape_of(original, *object);
  made.bounds.resize(object->shape().size());
  const auto bound = [&](const semantics::Bound& given) {
    return given.GetExplicit() ? integer(*given.GetExplicit()) : Expr();
  };
  for (size_t dimension = 0; dimension < made.bounds.size(); ++dimension)
    made.bounds[dimension] = {bound(object->shape()[dimension].lbound()), bound(object->shape()[dimension].ubound())};
  if (object->init()) made.value = expr(&*object->init());
  made.is_saved = made.is_saved || object->init().has_value();
  if (object->commonBlock() != nullptr) {
    made.common_block = symbol(*object->commonBlock());
    made.common_offset = static_cast<std::int64_t>(original.offset());
  }
  for (const semantics::EquivalenceSet& set : original.owner().equivalenceSets())
    for (const semantics::EquivalenceObject& member : set) made.is_equivalenced |= &member.symbol == &original;
  made.is_equivalenced |= original.test(Flag::CrayPointee);
  made.is_target |= made.is_equivalenced;
}

void Converter::describe_procedure(const semantics::Symbol& original, Symbol& made) {
  made.role = Role::Procedure;
  const auto* entity = original.detailsIf<semantics::ProcEntityDetails>();
  const semantics::Symbol* interface = entity != nullptr ? entity->procInterface() : &original;
  made.is_external = entity != nullptr;
  const auto* details = interface != nullptr ? interface->detailsIf<semantics::SubprogramDetails>() : nullptr;
  if (details == nullptr) return;
  made.has_interface = true;
  made.is_external |= original.owner().IsGlobal() || (details->isInterface() && !original.attrs().test(Attr::MODULE));
  made.is_elemental = interface->attrs().test(Attr::ELEMENTAL);
  made.is_pure = interface->attrs().test(Attr::PURE) || (made.is_elemental && !interface->attrs().test(Attr::IMPURE));
  for (const semantics::Symbol* dummy : details->dummyArgs())
    made.dummies.push_back(dummy != nullptr ? symbol(*dummy) : nullptr);
  if (details->isFunction()) made.result = symbol(details->result());
  if (details->stmtFunction()) made.value = expr(&*details->stmtFunction());
}

const Symbol* Converter::symbol(const semantics::Symbol& named) {
  const semantics::Symbol& identity = *resolved(&named);
  const auto [entry, is_new] = symbols_.try_emplace(&identity);
  if (!is_new) return entry->second;
  Symbol& made = tree.symbols.emplace_back();
  entry->second = &made;

  const semantics::Symbol& original = identity.GetUltimate();
  const auto has = [&](Attr attribute) { return original.attrs().test(attribute); };
  made.name = original.name().ToString();
  made.line = line_of(original.name().begin());
  made.is_allocatable = has(Attr::ALLOCATABLE);
  made.is_pointer = has(Attr::POINTER);
  made.is_target = has(Attr::TARGET) || has(Attr::VOLATILE) || original.test(Flag::InNamelist);
  made.is_contiguous = has(Attr::CONTIGUOUS);
  made.is_optional = has(Attr::OPTIONAL);
  made.is_value = has(Attr::VALUE);
  made.is_saved = has(Attr::SAVE) || original.owner().hasSAVE();
  made.is_implicitly_typed = original.test(Flag::Implicit);
  made.is_parent_component = original.test(Flag::ParentComp);
  made.is_faulty = is_faulty(original);
  made.is_dummy = is_dummy(original);
  if (has(Attr::INTENT_IN)) made.intent = Intent::In;
  if (has(Attr::INTENT_OUT)) made.intent = Intent::Out;
  if (has(Attr::INTENT_INOUT)) made.intent = Intent::InOut;
  if (const std::string* label = original.GetBindName()) made.binding_label = *label;
  made.owner = scope(identity.owner());
  if (const auto* block = original.detailsIf<semantics::CommonBlockDetails>()) {
    for (const auto& member : block->objects()) made.dummies.push_back(symbol(*member));
  } else if (original.has<semantics::SubprogramDetails>() || original.has<semantics::ProcEntityDetails>()) {
    describe_procedure(original, made);
  } else if (original.has<semantics::ObjectEntityDetails>() || original.has<semantics::EntityDetails>() ||
             original.has<semantics::AssocEntityDetails>()) {
    made.type = type(evaluate::DynamicType::From(original));
    describe_object(original, made);
  }
  return &made;
}

const Scope* Converter::scope(const semantics::Scope& original) {
  const auto [entry, is_new] = scopes_.try_emplace(&original);
  if (!is_new) return entry->second;
  Scope& made = tree.scopes.emplace_back(Scope{.kind = kind_of(original)});
  entry->second = &made;
  if (original.IsTopLevel()) return &made;
  made.parent = scope(original.parent());
  if (original.symbol() == nullptr) return &made;
  made.name = original.IsSubmodule() ? made.parent->name : original.symbol()->name().ToString();
  if (made.kind == Scope::Kind::Procedure) made.symbol = symbol(*original.symbol());
  return &made;
}

void Converter::list_names(const semantics::Scope& original) {
  scope(original);
  Scope& made = *scopes_.at(&original);
  if (const parser::CharBlock range = original.sourceRange(); !range.empty() && !original.IsGlobal()) {
    made.first_line = line_of(range.begin());
    made.last_line = line_of(range.end() - 1);
  }
  for (const auto& [name, named] : original) {
    made.names.emplace(name.ToString(), symbol(*named));
    const semantics::Symbol* ultimate = &named->GetUltimate();
    if (const auto* generic = ultimate->detailsIf<semantics::GenericDetails>()) ultimate = generic->derivedType();
    if (ultimate != nullptr && ultimate->has<semantics::DerivedTypeDetails>()) {
      if (const auto found = records_.find(ultimate->scope()); found != records_.end())
        made.types.emplace(name.ToString(), found->second);
    }
  }
  for (const auto& [name, block] : original.commonBlocks())
    made.names.emplace('/' + name.ToString() + '/', symbol(*block));
  for (const semantics::Scope& inner : original.children()) {
    if (holds_source(inner) && !inner.IsTopLevel() && !inner.IsDerivedType()) list_names(inner);
  }
}

}  // namespace acctune::frontend::fortran
