// The values that polynomials take at one launch.
#pragma once

#include <optional>
#include <vector>

#include "analysis/accesses.h"
#include "analysis/evaluate.h"

namespace acctune::analysis {

/// From `lowest` to `highest`, both included.
struct Interval {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;

  std::int64_t magnitude() const { return std::max(-lowest, highest); }
  bool is_empty() const { return highest < lowest; }
};

/// Iterations of the loops around an access.
struct Iterations {
  std::map<AtomId, Interval> counters;  ///< Those that keep to a part of their range.
  bool is_exact = true;                 ///< The guard holds in all of them.
};

class Ranges {
 public:
  Ranges(const AccessMap& map, LaunchValues values);

  /// An interval that holds every value; nullopt if data decides it or it does not fit 62 bits.
  std::optional<Interval> of(const Polynomial& value) const;

  /// The least and the greatest value that are really taken, counting that inner bounds follow outer counters.
  /// Slower than of(), and only for exact atoms.
  std::optional<Interval> exactly(const Polynomial& value, const Iterations& among = {}) const;

  /// Sets that together hold all the iterations in which the guard does.
  std::vector<Iterations> where(const GuardPointer& guard, const Iterations& among = {}) const;

  /// The loop's greatest trip count, at least 0.
  std::optional<std::int64_t> trips(int loop) const;

  /// Whether a loop around `loop`, or that loop itself, is known to be empty.
  bool is_never_entered(int loop) const;

 private:
  const std::optional<Interval>& of_atom(AtomId id) const;
  std::optional<std::int64_t> extreme(Polynomial value, bool greatest, const Iterations& among) const;
  std::vector<Iterations> where_at_most(const Guard& test, Iterations among) const;

  const AccessMap& map_;
  LaunchValues values_;
  mutable std::vector<std::optional<std::optional<Interval>>> atoms_;
};

/// Adds the variables that Ranges reads to bound `value`.
void collect_launch_variables(const AccessMap& map, const Polynomial& value, ir::VariableSet& variables);

}  // namespace acctune::analysis
