#include "runtime/placement/addresses.h"

#include <algorithm>
#include <cstring>

#include "ir/arithmetic.h"

namespace acctune::runtime {
namespace {

using ir::host::Form;

/// Far beyond any address, and so far within 64 bits that no sum of two overflows.
constexpr std::int64_t kLargest = std::int64_t{1} << 60U;

bool fits(ir::Type type, std::int64_t value) {
  if (value < -kLargest || value > kLargest || (ir::is_unsigned(type) && value < 0)) return false;
  return !ir::is_integer(type) || ir::wrap(type, value) == value;
}

std::int64_t product(std::int64_t left, std::int64_t right) {
  std::int64_t result = 0;
  return __builtin_mul_overflow(left, right, &result) ? 2 * kLargest : std::clamp(result, -2 * kLargest, 2 * kLargest);
}

std::int64_t read(ir::Type type, std::int64_t address) {
  std::int64_t value = 0;
  std::memcpy(&value, reinterpret_cast<const void*>(address), ir::size_of(type));
  return ir::is_integer(type) ? ir::wrap(type, value) : value;
}

}  // namespace

std::optional<Addresses::Interval> Addresses::combine(const ir::host::Term& term, Interval left, Interval right) {
  const auto corners = [&](Interval one, Interval other, auto apply) {
    const auto [lowest, highest] = std::minmax({apply(one.lowest, other.lowest), apply(one.lowest, other.highest),
                                                apply(one.highest, other.lowest), apply(one.highest, other.highest)});
    return Interval{lowest, highest};
  };
  switch (term.form) {
    case Form::Add: return corners(left, right, std::plus());
    case Form::Subtract: return corners(left, right, std::minus());
    case Form::Multiply: return corners(left, right, product);
    case Form::Divide: return right.lowest > 0 ? std::optional(corners(left, right, std::divides())) : std::nullopt;
    case Form::Member: return corners(left, {term.number, term.number}, std::plus());
    case Form::Element: return corners(left, corners(right, {term.number, term.number}, product), std::plus());
    case Form::Counter: return Interval{left.lowest, right.highest};
    case Form::Convert: return left;
    case Form::Load: {
      if (left.lowest != left.highest) return std::nullopt;
      const std::int64_t loaded = read(term.type, left.lowest);
      return Interval{loaded, loaded};
    }
    default: return std::nullopt;
  }
}

std::optional<Addresses::Interval> Addresses::evaluate(ir::host::TermId id) const {
  const ir::host::Term& term = unit_.terms[id];
  std::optional<Interval> result;
  if (const auto input = std::ranges::find(step_.inputs, id); input != step_.inputs.end()) {
    const std::int64_t value = values_[input - step_.inputs.begin()];
    result = {value, value};
  } else if (term.form == Form::Constant) {
    result = {term.number, term.number};
  } else if (term.first != ir::host::kNone) {
    // The index comes first: if its loop is empty, the pointer may not be there to read.
    const std::optional<Interval> right = term.second != ir::host::kNone ? evaluate(term.second) : Interval{0, 0};
    if (!right || right->is_empty()) return right;
    const std::optional<Interval> left = evaluate(term.first);
    if (!left || left->is_empty()) return left;
    result = combine(term, *left, *right);
  }
  if (!result || result->is_empty()) return result;
  return fits(term.type, result->lowest) && fits(term.type, result->highest) ? result : std::nullopt;
}

std::optional<HostRange> Addresses::range_of(const ir::host::Access& access) const {
  const std::optional<Interval> starts = evaluate(access.address);
  if (!starts || starts->lowest < 0) return std::nullopt;
  if (starts->is_empty()) return HostRange();
  return HostRange{static_cast<HostAddress>(starts->lowest),
                   static_cast<size_t>(starts->highest - starts->lowest + access.bytes)};
}

std::optional<HostAddress> Addresses::base_of(const ir::host::Access& access) const {
  ir::host::TermId base = access.address;
  while (unit_.terms[base].form == Form::Element) base = unit_.terms[base].first;
  const std::optional<Interval> value = evaluate(base);
  return value && value->lowest == value->highest ? std::optional<HostAddress>(value->lowest) : std::nullopt;
}

}  // namespace acctune::runtime
