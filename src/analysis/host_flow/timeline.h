// The order in which the steps of a program may run.
#pragma once

#include <limits>

#include "analysis/host_flow/effects.h"

namespace acctune::analysis {

/// Steps are numbered in the order of the text, with each callee in the place of its call.
struct Period {
  int begin = 0;
  int end = std::numeric_limits<int>::max();

  bool overlaps(const Period& other) const { return begin <= other.end && other.begin <= end; }
  bool contains(const Period& other) const { return begin <= other.begin && other.end <= end; }
  bool operator==(const Period&) const = default;
};

/// All are the whole run for a step of which nothing better is known.
struct Timing {
  Period own;                             ///< Of its own effects and its callees'.
  Period whole;                           ///< With its children.
  std::optional<Period> loop = Period();  ///< The outermost around it, if it may run more than once.
  /// Once it has begun, this is all that the step is sure to come before: its innermost branch, loop or optional call.
  Period branch;
  Period unskipped;  ///< The same, where a `return` or `break` in front of it counts as a branch too.

  bool is_known() const { return own != Period(); }
};

class Timeline {
 public:
  Timeline(const LinkedProgram& program, const EffectTable& effects);

  const Timing& operator[](Place place) const { return timings_.at(place); }
  /// Every step that the host may run.
  const std::map<Place, Timing>& all() const { return timings_; }
  /// Whether `first` has always run when `later` begins. With `trusts_returns`, no early `return` is taken to skip it.
  bool precedes(Place first, const Period& later, bool trusts_returns = false) const;
  /// Whether a step that begins in the period may never come to its end: it may exit, abort or throw.
  bool may_stop(const Period& period) const;

 private:
  /// The steps that a Timing's periods are those of.
  struct Around {
    std::optional<Place> loop;
    std::optional<Place> branch;
    std::optional<Place> unskipped;
  };

  /// Returns whether the step may jump over what follows it in its function.
  bool add(Place place, Around around);
  void add_callees(Place place, const Around& own);

  const LinkedProgram& program_;
  std::map<Place, Timing> timings_;
  std::vector<std::pair<Place, Around>> arounds_;
  std::vector<int> stops_;  ///< When those steps begin, in order.
  int now_ = 0;
};

}  // namespace acctune::analysis
