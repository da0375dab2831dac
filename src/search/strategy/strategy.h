// A strategy chooses which candidates of a finite pool to try next. It knows nothing of how they are measured.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "search/schedule_space.h"

namespace acctune::search {

class Strategy {
 public:
  using Filter = std::function<bool(size_t)>;

  virtual ~Strategy() = default;

  /// Takes in a candidate from outside the pool, which gets the next number. It need never be proposed.
  virtual void add(const Candidate& candidate) = 0;

  /// The most promising candidate that `eligible` accepts and that was never proposed or observed, if there is one.
  /// Several may be proposed before any of them is observed.
  virtual std::optional<size_t> propose(const Filter& eligible) = 0;

  /// Gives a candidate's time, in any unit, or nullopt if it failed. It need not have been proposed.
  virtual void observe(size_t candidate, std::optional<double> time) = 0;
};

std::span<const std::string_view> strategy_names();

/// `name` is one of strategy_names().
std::unique_ptr<Strategy> make_strategy(std::string_view name, std::span<const Candidate> pool, std::uint64_t seed);

}  // namespace acctune::search
