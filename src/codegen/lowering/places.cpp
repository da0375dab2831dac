#include "codegen/lowering/places.h"

#include <algorithm>

#include "analysis/evaluate.h"

namespace acctune::codegen {
namespace {

using analysis::Polynomial;
using analysis::Root;

/// With the sizes that the variant has compiled in, more places lie a constant apart.
Polynomial folded(const Lowering& lowering, const Polynomial& value) {
  const auto size_of = [&](ir::VariableId id) -> std::optional<std::int64_t> {
    const auto size = lowering.facts.sizes.find(lowering.found.parameter_index.at(id));
    return size != lowering.facts.sizes.end() ? std::optional(size->second) : std::nullopt;
  };
  Polynomial sum;
  for (const auto& [atoms, coefficient] : value.terms()) {
    Polynomial term(coefficient);
    for (const analysis::AtomId atom : atoms) {
      const ir::Expr& at_launch = lowering.found.map.atoms[atom].launch_value;
      const auto size = at_launch ? analysis::evaluate(at_launch, size_of) : std::nullopt;
      term = term * (size ? Polynomial(*size) : Polynomial::of(atom));
    }
    sum += term;
  }
  return sum;
}

std::int64_t constant_in(const Polynomial& value) { return value.terms().contains({}) ? value.terms().at({}) : 0; }
Polynomial without_constant(const Polynomial& value) { return value - Polynomial(constant_in(value)); }

/// All that an element's address rests on, but the constants in its subscripts. Empty if it is no such element.
std::vector<Polynomial> grid_of(const analysis::Access& access) {
  if (access.indices.empty() || access.type == ir::Type::Void ||
      access.indices.back().stride.as_constant().value_or(0) < ir::size_of(access.type))
    return {};
  std::vector<Polynomial> parts = {Polynomial(access.address->integer), access.size};
  for (const auto& [value, stride] : access.indices) parts.insert(parts.end(), {without_constant(value), stride});
  return parts;
}

/// A subscript of 32 bits may wrap, so offsets are compared as if they did.
bool begins_inside(const Place& part, const Place& whole) {
  return static_cast<std::uint32_t>(part.offset) - static_cast<std::uint32_t>(whole.offset) <
         static_cast<std::uint32_t>(ir::size_of(whole.type));
}

}  // namespace

Places::Places(const Lowering& lowering) : no_overlap_(lowering.facts.no_overlap) {
  std::map<Polynomial, size_t> families;
  std::map<std::vector<Polynomial>, size_t> grids = {{{}, 0}};
  for (const analysis::Access& access : lowering.found.map.accesses) {
    const Polynomial offset = folded(lowering, access.offset);
    Place place{.root = access.root,
                .family = families.try_emplace(without_constant(offset), families.size()).first->second,
                .offset = constant_in(offset),
                .grid = grids.try_emplace(grid_of(access), grids.size()).first->second};
    for (const analysis::Index& index : access.indices)
      place.point.push_back(static_cast<std::uint32_t>(constant_in(index.value)));
    // One expression may stand in several statements, and mean another element in each.
    if (Place& known = places_.try_emplace(&*access.address, place).first->second; known != place) known = {};
  }
  if (reads_integers_of_other_stores(lowering.found.map.accesses)) places_.clear();
}

/// Analysis takes a subscript that is loaded to outlast the stores of other types, which in a union it does not.
bool Places::reads_integers_of_other_stores(std::span<const analysis::Access> accesses) const {
  return std::ranges::any_of(accesses, [&](const analysis::Access& read) {
    if (read.writes || !ir::is_integer(read.type) || read.root.kind == Root::Kind::Local) return false;
    const Place place = of(read.address, read.type);
    return std::ranges::any_of(accesses, [&](const analysis::Access& write) {
      return write.writes && write.type != read.type && write.type != ir::Type::Void &&
             may_overlap(of(write.address, write.type), place);
    });
  });
}

Place Places::of(const ir::Expr& address, ir::Type type) const {
  const auto found = places_.find(&*address);
  Place place = found != places_.end() ? found->second : Place();
  place.type = type;
  return place;
}

bool Places::may_overlap(const Place& first, const Place& second) const {
  const auto is_parameter = [](const Place& place) { return place.root.kind == Root::Kind::Parameter; };
  const auto is_named = [&](const Place& place) { return is_parameter(place) || place.root.kind == Root::Kind::Local; };
  if (!is_named(first) || !is_named(second)) return true;
  if (first.root != second.root) return is_parameter(first) && is_parameter(second) && !no_overlap_;
  if (first.family == second.family) return begins_inside(first, second) || begins_inside(second, first);
  return first.grid == 0 || first.grid != second.grid || first.point == second.point;
}

}  // namespace acctune::codegen
