#include "frontend/fortran/layout.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "support/units.h"

namespace acctune::frontend::fortran {
namespace {

constexpr int kWord = 8;

int alignment_of(const Symbol& component) {
  return component.is_indirect() || component.role == Role::Procedure ? kWord : alignment_of(component.type);
}

bool has_deferred_length(const Symbol* component) {
  return component->type.category == Category::Character && !component->length;
}

/// Where `wanted` lies, or else where the last component ends.
std::int64_t offset_or_end(const Record& record, const Symbol* wanted) {
  std::int64_t offset = 0;
  for (const Symbol* component : record.components) {
    offset = round_up<std::int64_t>(offset, alignment_of(*component));
    if (component == wanted) break;
    offset += storage_bytes(*component);
  }
  return offset;
}

}  // namespace

ir::Type storage_type(const Type& type) {
  using enum ir::Type;
  const auto by_kind = [&](std::array<ir::Type, 4> types) {
    const auto position = static_cast<size_t>(std::countr_zero(static_cast<unsigned>(type.kind)));
    return std::has_single_bit(static_cast<unsigned>(type.kind)) && position < types.size() ? types[position] : Void;
  };
  switch (type.category) {
    case Category::Integer:
    case Category::Logical: return by_kind({Int8, Int16, Int32, Int64});
    case Category::Real: return by_kind({Void, Void, Float32, Float64});
    case Category::Complex: return by_kind({Void, Void, ComplexFloat32, ComplexFloat64});
    default: return Void;
  }
}

std::optional<std::int64_t> constant_of(const Expr& expr) {
  if (expr.op == Op::Parentheses) return constant_of(expr[0]);
  if (expr.op != Op::Constant || expr.type.category != Category::Integer) return std::nullopt;
  return expr.integer;
}

std::int64_t size_of(const Type& type) {
  if (type.category != Category::Derived)
    return std::int64_t{alignment_of(type)} * (type.category == Category::Complex ? 2 : 1);
  // The lengths of deferred-length strings are hidden components at the end.
  const std::int64_t lengths = std::ranges::count_if(type.record->components, has_deferred_length);
  const std::int64_t end = offset_or_end(*type.record, nullptr);
  return round_up<std::int64_t>(end, alignment_of(type)) + lengths * kWord;
}

int alignment_of(const Type& type) {
  if (type.category != Category::Derived) return type.kind == 10 ? 16 : std::max(type.kind, 1);
  int alignment = 1;
  for (const Symbol* component : type.record->components) alignment = std::max(alignment, alignment_of(*component));
  return alignment;
}

std::optional<std::int64_t> element_bytes(const Symbol& symbol) {
  if (symbol.type.is_polymorphic) return std::nullopt;
  if (symbol.type.category != Category::Character) return size_of(symbol.type);
  const std::optional<std::int64_t> length = constant_of(symbol.length);
  return length ? std::optional(std::max<std::int64_t>(*length, 0) * symbol.type.kind) : std::nullopt;
}

std::int64_t storage_bytes(const Symbol& symbol) {
  if (symbol.role == Role::Procedure) return kWord;
  if (symbol.is_indirect()) {
    // A class adds a pointer to its type's table, and class(*) a length as well.
    const std::int64_t class_words = symbol.type.record != nullptr ? 1 : 2;
    return descriptor::bytes(symbol.rank()) + (symbol.type.is_polymorphic ? class_words * kWord : 0);
  }
  std::int64_t bytes = element_bytes(symbol).value_or(0);
  for (const auto& [lower, upper] : symbol.bounds)
    bytes *= std::max<std::int64_t>(constant_of(upper).value_or(0) - constant_of(lower).value_or(1) + 1, 0);
  return bytes;
}

std::int64_t offset_of(const Record& record, const Symbol& component) {
  const bool is_own = std::ranges::find(record.components, &component) != record.components.end();
  return is_own ? offset_or_end(record, &component) : offset_of(*record.components.at(0)->type.record, component);
}

bool has_allocatables(const Type& type) {
  return type.record != nullptr && std::ranges::any_of(type.record->components, [](const Symbol* component) {
           return component->is_allocatable || (!component->is_pointer && has_allocatables(component->type));
         });
}

bool is_global(const Symbol& variable) {
  return variable.role == Role::Variable &&
         (variable.common_block != nullptr || variable.owner->kind == Scope::Kind::Module);
}

std::string linker_name(const Symbol& symbol, const Options& options) {
  if (symbol.binding_label && !symbol.binding_label->empty()) return *symbol.binding_label;
  const bool is_common_block = symbol.role == Role::Other;
  if (is_common_block && symbol.name.empty()) return "__BLNK__";
  if (is_common_block || symbol.is_external || symbol.owner->kind != Scope::Kind::Module)
    return symbol.name + (options.underscoring ? "_" : "");
  return fmt::format("__{}_MOD_{}", symbol.owner->name, symbol.name);
}

std::string to_string(const Type& type) {
  constexpr std::array kNames{"class(*)", "integer", "real", "complex", "logical", "character"};
  if (type.category == Category::Derived) return fmt::format("type({})", type.record->name);
  const char* name = kNames.at(static_cast<size_t>(type.category));
  return type.category == Category::None ? name : fmt::format("{}({})", name, type.kind);
}

bool is_plain_scalar(const Symbol& symbol) {
  return symbol.rank() == 0 && !symbol.is_indirect() && storage_type(symbol.type) != ir::Type::Void;
}

}  // namespace acctune::frontend::fortran
