#include "analysis/dimensions.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

namespace acctune::analysis {
namespace {

/// coefficient * factor * atom, where only the atom changes in the loop.
struct MovingTerm {
  std::int64_t coefficient;
  Monomial factor;
  AtomId atom;
  bool is_first;
};

struct Stride {
  Monomial factor;
  std::int64_t magnitude;

  bool operator<(const Stride& other) const {
    return std::tuple(factor.size(), magnitude, factor) <
           std::tuple(other.factor.size(), other.magnitude, other.factor);
  }
};

/// Hands each term of the distance that does not change in the loop to the greatest strides that divide it.
void share_out(const Polynomial& steady, std::map<Stride, Dimension>& outer, Dimension& bytes) {
  for (const auto& [monomial, whole] : steady.terms()) {
    std::int64_t left = whole;
    for (auto& [stride, dimension] : std::views::reverse(outer)) {
      if (!std::ranges::includes(monomial, stride.factor)) continue;
      Monomial rest;
      std::ranges::set_difference(monomial, stride.factor, std::back_inserter(rest));
      const std::int64_t share = std::llround(static_cast<double>(left) / static_cast<double>(stride.magnitude));
      dimension.first += Polynomial(share, rest);
      left -= share * stride.magnitude;
    }
    bytes.first += Polynomial(left, monomial);
  }
}

void split_by_strides(const std::vector<MovingTerm>& terms, const Polynomial& steady, bool by_all, Dimensions& result) {
  std::map<Monomial, std::int64_t> divisors;
  std::int64_t finest = INT64_MAX;
  for (const MovingTerm& term : terms) {
    divisors[term.factor] = std::gcd(divisors[term.factor], term.coefficient);
    if (term.factor.empty()) finest = std::min(finest, std::abs(term.coefficient));
  }
  std::map<Stride, Dimension> outer;
  for (const MovingTerm& term : terms) {
    const bool in_bytes = term.factor.empty() && (!by_all || std::abs(term.coefficient) == finest);
    const std::int64_t unit = by_all ? std::abs(term.coefficient) : divisors[term.factor];
    const std::int64_t magnitude = in_bytes ? 1 : unit;
    Dimension& dimension = in_bytes ? result.bytes : outer[{term.factor, magnitude}];
    dimension.stride = Polynomial(magnitude, term.factor);
    (term.is_first ? dimension.first : dimension.second) += Polynomial(term.coefficient / magnitude, {term.atom});
  }
  share_out(steady, outer, result.bytes);
  for (auto& [stride, dimension] : outer) result.outer.push_back(std::move(dimension));
}

void split_by_offset(const std::vector<MovingTerm>& terms, const Polynomial& steady, Dimensions& result) {
  for (const MovingTerm& term : terms) {
    (term.is_first ? result.bytes.first : result.bytes.second) +=
        Polynomial(term.coefficient, term.factor) * Polynomial::of(term.atom);
  }
  result.outer.push_back({.stride = steady, .first = Polynomial(1)});
}

std::optional<long double> reach_of(const Dimension& dimension, const Ranges& ranges) {
  const auto first = ranges.of(dimension.first);
  const auto second = ranges.of(dimension.second);
  if (!first || !second) return std::nullopt;
  return std::max(static_cast<long double>(first->highest) - second->lowest,
                  static_cast<long double>(second->highest) - first->lowest);
}

/// How far the bytes of one access can extend past the start of the other.
std::optional<long double> byte_reach(const Dimensions& dimensions, const Ranges& ranges) {
  const auto reach = reach_of(dimensions.bytes, ranges);
  const auto first = ranges.of(dimensions.first_size);
  const auto second = ranges.of(dimensions.second_size);
  if (!reach || !first || !second) return std::nullopt;
  return *reach + std::max(first->highest, second->highest) - 1;
}

}  // namespace

Dimensions split_dimensions(const AccessMap& map, int loop, const Access& first, const Access& second,
                            Splitting splitting) {
  Dimensions result{.bytes = {.stride = Polynomial(1)}, .first_size = first.size, .second_size = second.size};
  Polynomial steady;
  std::vector<MovingTerm> terms;
  const auto sort_terms = [&](const Access& access, bool is_first, Polynomial& tangled) {
    for (const auto& [monomial, coefficient] : access.offset.terms()) {
      Monomial moving;
      Monomial factor;
      std::ranges::partition_copy(monomial, std::back_inserter(moving), std::back_inserter(factor),
                                  [&](AtomId id) { return map.is_within(map.atoms[id].scope, loop); });
      if (moving.empty()) {
        steady += Polynomial(is_first ? coefficient : -coefficient, monomial);
      } else if (moving.size() == 1) {
        terms.push_back({coefficient, factor, moving.front(), is_first});
      } else {
        tangled += Polynomial(coefficient, monomial);
      }
    }
  };
  sort_terms(first, true, result.bytes.first);
  sort_terms(second, false, result.bytes.second);

  if (splitting == Splitting::ByOffset) {
    split_by_offset(terms, steady, result);
  } else {
    split_by_strides(terms, steady, splitting == Splitting::ByAllStrides, result);
  }
  return result;
}

bool are_apart(const Dimensions& dimensions, const Ranges& ranges) {
  std::vector<std::pair<Interval, const Dimension*>> sorted;
  for (const Dimension& dimension : dimensions.outer) {
    const auto stride = ranges.of(dimension.stride);
    if (!stride) return false;
    // A dimension with one value cannot differ, whatever its stride.
    if (reach_of(dimension, ranges) == 0.0L) continue;
    sorted.emplace_back(stride->lowest >= 0 ? *stride : Interval{-stride->highest, -stride->lowest}, &dimension);
  }
  std::ranges::sort(sorted, {}, [](const auto& entry) { return entry.first.lowest; });

  std::optional<long double> inner = byte_reach(dimensions, ranges);
  for (const auto& [stride, dimension] : sorted) {
    if (!inner || *inner >= stride.lowest) return false;
    const auto reach = reach_of(*dimension, ranges);
    inner = reach ? std::optional(*inner + *reach * stride.highest) : std::nullopt;
  }
  return true;
}

}  // namespace acctune::analysis
