// How a directive in a Fortran procedure can name data. Arrays know their own bounds there, so a name is enough.
#pragma once

#include <optional>
#include <string>

#include "analysis/host_flow/host_analysis.h"

namespace acctune::analysis {

bool is_fortran(const HostAnalysis& analysis, InstanceId instance);

/// The name under which `root` knows all of the array that the item is a part of. Nothing if it has none, or if that
/// would be a pointer or an assumed-size array, whose extent may not be defined.
std::optional<std::string> fortran_name(const HostAnalysis& analysis, InstanceId root, Place place,
                                        const host::Item& item);

}  // namespace acctune::analysis
