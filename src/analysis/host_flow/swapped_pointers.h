// Pointers that some statements only exchange among themselves, so that they lead to the same arrays throughout.
#pragma once

#include "analysis/host_flow/steady_values.h"

namespace acctune::analysis {

class SwappedPointers {
 public:
  SwappedPointers(const HostAnalysis& analysis, const SteadyValues& values, InstanceId root)
      : analysis_(analysis), values_(values), root_(root) {}

  /// Adds the places that the pointer may have come from. False if it may be made in any other way.
  /// `text` is how the step spells it.
  bool add(Place place, host::TermId pointer, const std::string& text);

  /// Those whose values from before the statements may be used. A name is empty if none was found.
  std::map<Location, std::string> held_before() const;

 private:
  bool add_writers(const Location& cell);
  std::string name_of(const Location& cell) const;

  const HostAnalysis& analysis_;
  const SteadyValues& values_;
  InstanceId root_;
  std::set<Location> seen_;
  std::set<Location> held_before_;
  std::map<Location, std::string> spellings_;
};

/// The place that the pointer of an access is taken from during `statement`, through parameters and local copies.
std::optional<Location> holder_of(const HostAnalysis& analysis, const SteadyValues& statement, Place place,
                                  host::TermId address);

}  // namespace acctune::analysis
