#include "analysis/dependence.h"

#include <algorithm>

#include "analysis/integer_system.h"

namespace acctune::analysis {
namespace {

using Kind = Root::Kind;

constexpr int kFewIterations = 2;

/// The question whether two accesses overlap in different iterations of a loop. Atoms that change in the loop
/// stand twice in it, the second access's under new numbers.
class Overlap {
 public:
  /// With `soon`, loops whose length is not constant count only with their first few iterations.
  Overlap(const AccessMap& map, int loop, const Access& first, const Access& second, bool soon = false)
      : map_(map), loop_(loop), first_(first), second_(second), soon_(soon) {}

  bool is_possible(const Dimensions& dimensions) const {
    if (is_plainly_impossible(dimensions)) return false;
    IntegerSystem system;
    for (const Dimension& dimension : dimensions.outer)
      system.zeros.push_back(dimension.first - primed(dimension.second));
    system.zeros.push_back(first_.row - primed(second_.row));
    for (const Polynomial& zero : first_.zeros) system.zeros.push_back(zero);
    for (const Polynomial& zero : second_.zeros) system.zeros.push_back(primed(zero));
    const Polynomial distance = dimensions.bytes.first - primed(dimensions.bytes.second);
    const Polynomial counter = Polynomial::of(map_.loops[loop_].counter);
    system.non_negatives = {distance + first_.size + -1, primed(second_.size) - distance + -1,
                            counter - primed(counter) + -1};
    add_bounds(system);
    if (system.may_have_solution()) return true;
    system.non_negatives[2] = primed(counter) - counter + -1;
    return system.may_have_solution();
  }

 private:
  /// The usual case needs no solver: one subscript is the loop's own counter on both sides.
  bool is_plainly_impossible(const Dimensions& dimensions) const {
    const AtomId counter = map_.loops[loop_].counter;
    const auto step_of = [&](const Dimension& dimension) -> std::int64_t {
      const auto slope = dimension.first.coefficient_of(counter).as_constant();
      const bool is_counter = slope && dimension.first == dimension.second && dimension.first.terms().size() == 1;
      return is_counter ? std::abs(*slope) : 0;
    };
    const auto size = first_.size.as_constant();
    return std::ranges::any_of(dimensions.outer, [&](const Dimension& outer) { return step_of(outer) > 0; }) ||
           (size && first_.size == second_.size && step_of(dimensions.bytes) >= *size);
  }

  Polynomial primed(const Polynomial& value) const {
    Polynomial result;
    for (const auto& [monomial, coefficient] : value.terms()) {
      Monomial renamed = monomial;
      for (AtomId& id : renamed) id += map_.is_within(map_.atoms[id].scope, loop_) ? atom_count() : 0;
      std::ranges::sort(renamed);
      result += Polynomial(coefficient, renamed);
    }
    return result;
  }

  AtomId atom_count() const { return static_cast<AtomId>(map_.atoms.size()); }

  void add_bounds(IntegerSystem& system) const {
    std::set<AtomId> done;
    const auto bound_atoms_of = [&](const Polynomial& constraint) {
      for (const AtomId id : constraint.atoms()) {
        if (!done.insert(id).second) continue;
        const Atom& atom = map_.atoms[id % atom_count()];
        const auto side = [&](const Polynomial& bound) { return id < atom_count() ? bound : primed(bound); };
        if (atom.lower) system.non_negatives.push_back(Polynomial::of(id) - side(*atom.lower));
        if (atom.upper) system.non_negatives.push_back(side(*atom.upper) - Polynomial::of(id));
        if (soon_ && atom.scope != kNoLoop && atom.lower && atom.upper && !(*atom.upper - *atom.lower).as_constant()) {
          system.non_negatives.push_back(side(*atom.lower) + kFewIterations - Polynomial::of(id));
        }
      }
    };
    for (const Polynomial& zero : system.zeros) bound_atoms_of(zero);
    // The list grows as bounds bring in further atoms.
    size_t next = 0;
    while (next < system.non_negatives.size()) bound_atoms_of(system.non_negatives[next++]);
  }

  const AccessMap& map_;
  int loop_;
  const Access& first_;
  const Access& second_;
  bool soon_;
};

/// The distinct accesses in the loop to memory that its iterations share.
std::vector<size_t> shared_accesses(const AccessMap& map, const ir::Loop& loop) {
  std::vector<size_t> shared;
  std::set<std::tuple<Root, Polynomial, Polynomial, Polynomial, std::vector<Polynomial>, bool, bool, Guarding>> seen;
  for (size_t index = 0; index < map.accesses.size(); ++index) {
    const Access& access = map.accesses[index];
    const Root& root = access.root;
    if (!map.is_within(access.loop, loop.id)) continue;
    if (root.kind == Kind::Local && map.is_within(map.storage_scopes.at(root.variable), loop.id)) continue;
    const bool is_reduced =
        root.kind <= Kind::Local &&
        std::ranges::any_of(loop.reductions, [&](const ir::Reduction& r) { return r.variable == root.variable; });
    if (!is_reduced && seen.emplace(root, access.offset, access.row, access.size, access.zeros, access.writes,
                                    access.is_atomic, access.guarding)
                           .second) {
      shared.push_back(index);
    }
  }
  return shared;
}

/// An access as a pattern and a constant offset from it.
struct Patterned {
  size_t index = 0;
  size_t pattern = 0;
  std::int64_t constant = 0;
};

std::vector<Patterned> with_patterns(const AccessMap& map, const std::vector<size_t>& indices) {
  std::map<std::tuple<Root, Polynomial, Polynomial, Polynomial, std::vector<Polynomial>, bool, Guarding>, size_t>
      patterns;
  std::vector<Patterned> all;
  for (const size_t index : indices) {
    const Access& access = map.accesses[index];
    const auto term = access.offset.terms().find({});
    const std::int64_t constant = term == access.offset.terms().end() ? 0 : term->second;
    const auto pattern = patterns.emplace(std::tuple(access.root, access.offset - Polynomial(constant), access.row,
                                                     access.size, access.zeros, access.is_atomic, access.guarding),
                                          patterns.size());
    all.push_back({index, pattern.first->second, constant});
  }
  return all;
}

/// Only the distance between two accesses matters, and unrolled code has few distances among its many pairs.
template <class Test>
std::optional<Conflict> find_pair(const AccessMap& map, const ir::Loop& loop, const Test& conflicts) {
  const std::vector<Patterned> shared = with_patterns(map, shared_accesses(map, loop));
  std::set<std::tuple<size_t, size_t, std::int64_t>> tested;
  for (const Patterned& write : shared) {
    const Access& first = map.accesses[write.index];
    if (!first.writes) continue;
    for (const Patterned& other : shared) {
      const Access& second = map.accesses[other.index];
      if ((second.writes && other.index < write.index) || (first.is_atomic && second.is_atomic)) continue;
      const std::int64_t distance = write.constant - other.constant;
      if (!tested.emplace(write.pattern, other.pattern, first.root == second.root || distance == 0 ? distance : 1)
               .second)
        continue;
      if (conflicts(first, second)) return Conflict{write.index, other.index};
    }
  }
  return std::nullopt;
}

/// Dimensions under which two accesses to one object never overlap across iterations.
std::optional<Dimensions> separate(const AccessMap& map, int loop, const Access& first, const Access& second) {
  const Overlap overlap(map, loop, first, second);
  Dimensions coarse = split_dimensions(map, loop, first, second, Splitting::BySymbolicStrides);
  if (!overlap.is_possible(coarse)) return coarse;
  Dimensions fine = split_dimensions(map, loop, first, second, Splitting::ByAllStrides);
  if (fine == coarse || overlap.is_possible(fine)) return std::nullopt;
  return fine;
}

/// Whether the proviso can be decided at launch, and is not already known to fail.
bool can_pass(const AccessMap& map, const Dimensions& dimensions) {
  if (dimensions.outer.empty()) return true;
  ir::VariableSet variables;
  const auto is_bounded = [&](const Polynomial& value) {
    collect_launch_variables(map, value, variables);
    return Ranges(map, [](ir::VariableId) { return 2; }).of(value).has_value();
  };
  const auto has_reach = [&](const Dimension& dimension) {
    return is_bounded(dimension.first) && is_bounded(dimension.second);
  };
  size_t unbounded = 0;
  for (const Dimension& dimension : dimensions.outer) {
    if (!is_bounded(dimension.stride)) return false;
    unbounded += has_reach(dimension) ? 0 : 1;
  }
  if (unbounded > 1 || !has_reach(dimensions.bytes)) return false;
  return !variables.empty() || are_apart(dimensions, Ranges(map, {}));
}

/// A quick test for accesses that move alike, and lie further apart than the first few iterations could bring them.
bool lie_far_apart(const AccessMap& map, int loop, const Access& first, const Access& second) {
  const auto distance = (first.offset - second.offset).as_constant();
  const auto first_size = first.size.as_constant();
  const auto second_size = second.size.as_constant();
  if (!distance || !first_size || !second_size) return false;
  auto reach = static_cast<double>(std::max(*first_size, *second_size));
  for (const auto& [monomial, coefficient] : first.offset.terms()) {
    if (monomial.size() != 1) continue;
    const Atom& atom = map.atoms[monomial.front()];
    if (!map.is_within(atom.scope, loop)) continue;
    const auto span = atom.lower && atom.upper ? (*atom.upper - *atom.lower).as_constant() : std::nullopt;
    reach += std::abs(static_cast<double>(coefficient) * static_cast<double>(span.value_or(kFewIterations)));
  }
  return std::abs(static_cast<double>(*distance)) >= reach;
}

/// A guard that could pass only for a very short loop would hide a real dependence from the user.
std::optional<Dimensions> separate_by_offset(const AccessMap& map, int loop, const Access& first,
                                             const Access& second) {
  constexpr std::int64_t kModestSize = 8;
  if ((first.offset - second.offset).as_constant() && !lie_far_apart(map, loop, first, second)) return std::nullopt;
  Dimensions dimensions = split_dimensions(map, loop, first, second, Splitting::ByOffset);
  const bool is_plausible =
      first.row == second.row && are_apart(dimensions, Ranges(map, [](ir::VariableId) { return kModestSize; }));
  return is_plausible ? std::optional(std::move(dimensions)) : std::nullopt;
}

class Prover {
 public:
  Prover(const AccessMap& map, const ir::Procedure& code, int loop) : map_(map), code_(code), loop_(loop) {}

  bool prove_apart(const Access& first, const Access& second) {
    const Root& one = first.root;
    const Root& other = second.root;
    if (one.kind == Kind::Unknown || other.kind == Kind::Unknown) return false;
    if (one != other && (one.kind == Kind::Local || other.kind == Kind::Local)) return true;
    if (one != other && (one.kind > Kind::Local || other.kind > Kind::Local) &&
        (is_restrict(one) || is_restrict(other)))
      return true;
    if (one.kind == Kind::Loaded || other.kind == Kind::Loaded) return false;
    for (const Access* access : {&first, &second}) {
      if (access->root.kind != Kind::Row) continue;
      // A pointer from a fixed place is a record's member, and may point anywhere.
      if (access->row.as_constant()) return false;
      result.row_tables.insert(access->root.variable);
    }
    if (one == other) return prove_within_object(first, second);
    if (one.variable != other.variable) guard_pointers(first, second);
    return true;
  }

  Dependence result;

 private:
  bool is_restrict(const Root& root) const { return root.kind == Kind::Parameter && code_[root.variable].is_restrict; }

  bool prove_within_object(const Access& first, const Access& second) {
    auto dimensions = separate(map_, loop_, first, second);
    if (!dimensions || !can_pass(map_, *dimensions)) dimensions = separate_by_offset(map_, loop_, first, second);
    if (!dimensions) return false;
    if (!dimensions->outer.empty() && std::ranges::find(result.dimensions, *dimensions) == result.dimensions.end()) {
      result.dimensions.push_back(*dimensions);
    }
    return true;
  }

  void guard_pointers(const Access& first, const Access& second) {
    const auto [low, high] = std::minmax(first.root.variable, second.root.variable);
    auto guard = std::ranges::find_if(result.pointers,
                                      [&](const PointerGuard& g) { return g.first == low && g.second == high; });
    if (guard == result.pointers.end()) guard = result.pointers.insert(guard, {low, high, true});
    // The write is proved apart from itself, and so from its twin in the other array.
    guard->may_be_equal &= first.root.kind == second.root.kind && first.offset == second.offset &&
                           first.row == second.row && first.size == second.size && first.zeros.empty() &&
                           !first.is_atomic;
  }

  const AccessMap& map_;
  const ir::Procedure& code_;
  int loop_;
};

}  // namespace

Dependence find_dependence(const AccessMap& map, const ir::Procedure& code, const ir::Loop& loop) {
  Prover prover(map, code, loop.id);
  const auto conflict =
      find_pair(map, loop, [&](const Access& a, const Access& b) { return !prover.prove_apart(a, b); });
  return conflict ? Dependence{.conflict = conflict} : std::move(prover.result);
}

std::optional<Conflict> find_private_conflict(const AccessMap& map, const ir::Loop& loop) {
  return find_pair(map, loop, [&](const Access& first, const Access& second) {
    if (first.root.kind != Kind::Local || first.root != second.root) return false;
    const Dimensions dimensions = split_dimensions(map, loop.id, first, second, Splitting::BySymbolicStrides);
    return !dimensions.outer.empty() || Overlap(map, loop.id, first, second).is_possible(dimensions);
  });
}

std::optional<Conflict> find_certain_conflict(const AccessMap& map, const ir::Loop& loop) {
  const auto is_exact = [&](const Polynomial& value) {
    return std::ranges::all_of(value.atoms(), [&](AtomId id) { return map.atoms[id].is_exact; });
  };
  const auto is_certain = [&](const Access& access) {
    return access.guarding == Guarding::None && access.root.kind <= Kind::Row && is_exact(access.offset) &&
           is_exact(access.row);
  };
  // A run-time offset, as in a[i] = a[i + k], may keep the two apart.
  const auto holds_only_counters = [&](const Dimension& dimension) {
    return dimension.first.degree() <= 1 && dimension.second.degree() <= 1 &&
           std::ranges::all_of(dimension.first.atoms(), [&](AtomId id) { return map.atoms[id].scope != kNoLoop; });
  };
  return find_pair(map, loop, [&](const Access& first, const Access& second) {
    if (first.root != second.root || !is_certain(first) || !is_certain(second) ||
        lie_far_apart(map, loop.id, first, second))
      return false;
    if (first.root.kind == Kind::Local && map.storage_scopes.at(first.root.variable) == kNoLoop) return false;
    const Dimensions dimensions = split_dimensions(map, loop.id, first, second, Splitting::BySymbolicStrides);
    return std::ranges::all_of(dimensions.outer, holds_only_counters) && holds_only_counters(dimensions.bytes) &&
           !separate(map, loop.id, first, second) && Overlap(map, loop.id, first, second, true).is_possible(dimensions);
  });
}

}  // namespace acctune::analysis
