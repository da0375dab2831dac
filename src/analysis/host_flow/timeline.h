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

/// All three are the whole run for a step of which nothing better is known.
struct Timing {
  Period own;                             ///< Of its own effects and its callees'.
  Period whole;                           ///< With its children.
  std::optional<Period> loop = Period();  ///< The outermost around it, if it may run more than once.

  bool is_known() const { return own != Period(); }
};

class Timeline {
 public:
  Timeline(const LinkedProgram& program, const EffectTable& effects);

  const Timing& operator[](Place place) const { return timings_.at(place); }
  /// Every step that the host may run.
  const std::map<Place, Timing>& all() const { return timings_; }

 private:
  void add(Place place, std::optional<Place> loop);

  const LinkedProgram& program_;
  std::map<Place, Timing> timings_;
  std::vector<std::pair<Place, std::optional<Place>>> loops_;
  int now_ = 0;
};

}  // namespace acctune::analysis
