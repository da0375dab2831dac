#pragma once

#include "analysis/host_flow/array_uses.h"
#include "analysis/host_flow/steady_values.h"

namespace acctune::analysis {

/// The number of elements that each of the array's objects has, in words taken from the limits of the loops that use
/// it: such as "n", "nx * ny" or "n + 2". It can be read wherever the statements of `values` begin.
std::optional<std::string> spell_length(const HostAnalysis& analysis, SteadyValues& values, const Array& array,
                                        std::int64_t stride);

}  // namespace acctune::analysis
