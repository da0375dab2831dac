// Proves that a statement gives every byte of a section a new value, and needs none of the old ones.
#pragma once

#include "analysis/host_flow/steady_values.h"

namespace acctune::analysis {

/// Addresses.
struct Stretch {
  Polynomial begin;
  Polynomial end;
};

std::optional<Stretch> stretch_of(const HostAnalysis& analysis, SteadyValues& values, Place place,
                                  const host::Item& item);

/// By the step's own accesses. The stretch lies in one of `objects`.
bool overwrites(const HostAnalysis& analysis, SteadyValues& values, Place place, const Objects& objects,
                const Stretch& stretch);

/// Whether the device overwrites the item of a data or compute construct before anything reads it there.
bool is_overwritten(const HostAnalysis& analysis, Place construct, const host::Item& item);

}  // namespace acctune::analysis
