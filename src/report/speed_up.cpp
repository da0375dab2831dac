#include "report/speed_up.h"

#include <algorithm>
#include <numeric>
#include <vector>

namespace acctune::report {
namespace {

constexpr double kWantedConfidence = 0.95;

/// Of all the orders in which two sets of runs can fall, those in which the first set wins so many of the pairs.
/// They are the coefficients of a Gaussian binomial, built up one factor at a time.
std::vector<double> orders_by_wins(size_t first, size_t second) {
  std::vector<double> orders(first * second + 1);
  orders[0] = 1;
  for (size_t run = 1; run <= first; ++run) {
    for (size_t wins = orders.size(); wins-- > second + run;) orders[wins] -= orders[wins - second - run];
    for (size_t wins = run; wins < orders.size(); ++wins) orders[wins] += orders[wins - run];
  }
  return orders;
}

}  // namespace

std::optional<Interval> speed_up_interval(std::span<const Microseconds> before, std::span<const Microseconds> after) {
  const auto is_unmeasured = [](Microseconds time) { return time.count() <= 0; };
  if (before.size() < 2 || after.size() < 2 || std::ranges::any_of(after, is_unmeasured)) return std::nullopt;
  std::vector<double> ratios;
  for (const Microseconds untuned : before) {
    for (const Microseconds tuned : after) ratios.push_back(untuned / tuned);
  }
  std::ranges::sort(ratios);

  const std::vector<double> orders = orders_by_wins(before.size(), after.size());
  const double all = std::reduce(orders.begin(), orders.end());
  size_t dropped = 0;  // From each end of the ratios.
  double outside = orders[0];
  while (1 - 2 * (outside + orders[dropped + 1]) / all >= kWantedConfidence) outside += orders[++dropped];
  return Interval{ratios[dropped], ratios[ratios.size() - 1 - dropped], 1 - 2 * outside / all};
}

}  // namespace acctune::report
