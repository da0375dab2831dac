#include "analysis/ranges.h"

#include <algorithm>

namespace acctune::analysis {
namespace {

__extension__ using Wide = __int128;

std::optional<Interval> checked(Wide lowest, Wide highest) {
  constexpr Wide kLimit = Wide{1} << 62;
  if (std::min(lowest, highest) < -kLimit || std::max(lowest, highest) > kLimit) return std::nullopt;
  return Interval{static_cast<std::int64_t>(lowest), static_cast<std::int64_t>(highest)};
}

std::optional<Interval> product(Interval left, Interval right) {
  const auto [lowest, highest] = std::minmax({Wide{left.lowest} * right.lowest, Wide{left.lowest} * right.highest,
                                              Wide{left.highest} * right.lowest, Wide{left.highest} * right.highest});
  return checked(lowest, highest);
}

}  // namespace

Ranges::Ranges(const AccessMap& map, LaunchValues values)
    : map_(map), values_(std::move(values)), atoms_(map.atoms.size()) {}

const std::optional<Interval>& Ranges::of_atom(AtomId id) const {
  auto& known = atoms_[id];
  if (known) return *known;
  known.emplace();
  const Atom& atom = map_.atoms[id];
  if (atom.launch_value) {
    if (const auto value = evaluate(atom.launch_value, values_)) *known = checked(*value, *value);
  } else if (atom.lower && atom.upper) {
    const auto lower = of(*atom.lower);
    const auto upper = of(*atom.upper);
    if (lower && upper) *known = Interval{lower->lowest, std::max(lower->lowest, upper->highest)};
  }
  return *known;
}

std::optional<Interval> Ranges::of(const Polynomial& value) const {
  std::optional<Interval> sum = Interval{};
  for (const auto& [monomial, coefficient] : value.terms()) {
    std::optional<Interval> term = Interval{coefficient, coefficient};
    for (const AtomId id : monomial) {
      const auto& factor = of_atom(id);
      term = term && factor ? product(*term, *factor) : std::nullopt;
    }
    if (!term) return std::nullopt;
    sum = checked(Wide{sum->lowest} + term->lowest, Wide{sum->highest} + term->highest);
    if (!sum) return std::nullopt;
  }
  return sum;
}

std::optional<std::int64_t> Ranges::extreme(Polynomial value, bool greatest, const Iterations& among) const {
  // Inner counters go first, since their bounds may hold outer ones.
  for (size_t loop = map_.loops.size(); loop-- > 0;) {
    const AtomId counter = map_.loops[loop].counter;
    const Polynomial slope = value.coefficient_of(counter);
    if (slope.is_zero()) continue;
    const auto sign = of(slope);
    const Atom& atom = map_.atoms[counter];
    if (!atom.is_exact || !sign || (sign->lowest < 0 && sign->highest > 0) ||
        !slope.coefficient_of(counter).is_zero()) {
      return std::nullopt;
    }
    const bool is_upper = (sign->highest > 0) == greatest;
    Polynomial end = is_upper ? *atom.upper : *atom.lower;
    if (const auto part = among.counters.find(counter); part != among.counters.end())
      end = Polynomial(is_upper ? part->second.highest : part->second.lowest);
    value += slope * (end - Polynomial::of(counter));
  }
  const auto range = of(value);
  return range && range->lowest == range->highest ? std::optional(range->lowest) : std::nullopt;
}

std::optional<Interval> Ranges::exactly(const Polynomial& value, const Iterations& among) const {
  const auto lowest = extreme(value, false, among);
  const auto highest = extreme(value, true, among);
  return lowest && highest ? std::optional(Interval{*lowest, *highest}) : std::nullopt;
}

/// It follows a test of one counter against launch values, in a loop whose own bounds are launch values.
std::vector<Iterations> Ranges::where_at_most(const Guard& test, Iterations among) const {
  const auto point = [&](const Polynomial& value) {
    const std::optional<Interval> range = of(value);
    return range && range->lowest == range->highest ? std::optional(range->lowest) : std::nullopt;
  };
  const auto may_wrap = [&](const Polynomial& side) { return of(side).value_or(Interval{-1}).lowest < 0; };
  const Polynomial slack = test.right - test.left + (test.is_strict ? -1 : 0);
  const std::optional<Interval> range =
      test.is_unsigned && (may_wrap(test.left) || may_wrap(test.right)) ? std::nullopt : of(slack);
  if (range && range->highest < 0) return {};
  if (range && range->lowest >= 0) return {among};
  for (const LoopRange& loop : map_.loops) {
    const Atom& atom = map_.atoms[loop.counter];
    const std::int64_t slope = slack.coefficient_of(loop.counter).as_constant().value_or(0);
    if (!range || std::abs(slope) != 1 || !atom.is_exact || !point(*atom.lower) || !point(*atom.upper)) continue;
    const std::optional<std::int64_t> rest = point(slack - Polynomial(slope, {loop.counter}));
    if (!rest) break;
    Interval& part = among.counters.try_emplace(loop.counter, *of_atom(loop.counter)).first->second;
    part = slope > 0 ? Interval{std::max(part.lowest, -*rest), part.highest}
                     : Interval{part.lowest, std::min(part.highest, *rest)};
    return part.is_empty() ? std::vector<Iterations>() : std::vector{among};
  }
  among.is_exact = false;
  return {among};
}

std::vector<Iterations> Ranges::where(const GuardPointer& guard, const Iterations& among) const {
  constexpr size_t kMostSets = 64;
  if (!guard) return {among};
  if (guard->kind == Guard::Kind::AtMost) return where_at_most(*guard, among);
  std::vector<Iterations> all;
  const auto add = [&](std::vector<Iterations> more) { std::ranges::move(more, std::back_inserter(all)); };
  if (guard->kind == Guard::Kind::Either) {
    add(where(guard->first, among));
    add(where(guard->second, among));
  } else if (guard->kind == Guard::Kind::Both) {
    for (const Iterations& part : where(guard->first, among)) add(where(guard->second, part));
  }
  if (guard->kind == Guard::Kind::Unknown || all.size() > kMostSets) all = {{among.counters, false}};
  return all;
}

std::optional<std::int64_t> Ranges::trips(int loop) const {
  const auto& count = map_.loops[loop].trips;
  const auto range = count ? of(*count) : std::nullopt;
  return range ? std::optional(std::max<std::int64_t>(range->highest, 0)) : std::nullopt;
}

bool Ranges::is_never_entered(int loop) const {
  return loop != kNoLoop && (trips(loop) == 0 || is_never_entered(map_.loops[loop].parent));
}

void collect_launch_variables(const AccessMap& map, const Polynomial& value, ir::VariableSet& variables) {
  for (const AtomId id : value.atoms()) {
    const Atom& atom = map.atoms[id];
    if (atom.launch_value) ir::collect_variables(atom.launch_value, variables);
    if (!atom.lower || !atom.upper) continue;
    collect_launch_variables(map, *atom.lower, variables);
    collect_launch_variables(map, *atom.upper, variables);
  }
}

}  // namespace acctune::analysis
