// A hoisted data region evaluates its sections even on an input that reaches none of the regions inside it.
#pragma once

#include "analysis/host_flow/steady_values.h"

namespace acctune::analysis {

/// Answers for the time when the statements of `values` begin.
class Existence {
 public:
  /// With `trusts_returns`, a function is taken not to give up early, as it might when memory runs out.
  Existence(const HostAnalysis& analysis, const SteadyValues& values, bool trusts_returns)
      : analysis_(analysis), values_(values), trusts_returns_(trusts_returns) {}

  /// Whether the pointer is neither null nor unset, and can be read.
  bool is_set(Place place, host::TermId pointer);
  bool holds_pointer(const Location& cell, const Period& when);
  /// Whether all the pointers that the integer is read through are set.
  bool can_read(Place place, host::TermId integer);

 private:
  bool stores_pointer(Place writer, const Location& cell);
  bool returns_pointer(InstanceId callee);

  const HostAnalysis& analysis_;
  const SteadyValues& values_;
  bool trusts_returns_;
  std::set<std::pair<Location, int>> asked_;  ///< Pointers that are swapped depend on each other.
};

/// Whether the step always writes the whole cell.
bool surely_writes(const HostAnalysis& analysis, Place place, const Location& cell, std::int64_t bytes = sizeof(void*));

}  // namespace acctune::analysis
