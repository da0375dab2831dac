#pragma once

#include <algorithm>
#include <vector>

namespace acctune::search {

/// The value that `fraction` of `values` lie below, interpolated. There must be at least one.
template <class Value>
Value quantile(std::vector<Value> values, double fraction) {
  std::ranges::sort(values);
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(position);
  const size_t above = std::min(below + 1, values.size() - 1);
  return values[below] + (values[above] - values[below]) * (position - static_cast<double>(below));
}

template <class Value>
Value median(std::vector<Value> values) {
  return quantile(std::move(values), 0.5);
}

/// Whether `times` are shorter than `others` by more than `margin` and by more than either of them varies.
template <class Value>
bool clearly_shorter(const std::vector<Value>& times, const std::vector<Value>& others, double margin) {
  return median(times) < median(others) * (1 - margin) && quantile(times, 0.75) < quantile(others, 0.25);
}

}  // namespace acctune::search
