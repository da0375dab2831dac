#pragma once

#include "frontend/fortran/device/device_code.h"
#include "frontend/fortran/values.h"

namespace acctune::frontend::fortran {

/// How the host runs one compute construct.
struct Launches {
  HostValues values;
  HostLaunch usual;
  /// Assumed-shape and pointer arrays seldom have gaps, and a kernel is much better for knowing that. So a construct
  /// that has them is two regions: `usual` runs if the C condition `is_usual` holds, and `strided` otherwise.
  std::string is_usual;
  std::optional<HostLaunch> strided;
  std::vector<std::pair<std::string, std::string>> obstacles;  ///< As in RegionInputs.
};

/// Adds the construct's regions to the module, and what it implies to `notes`.
Launches lower_region(DeviceCode& device, const Construct& construct, ir::Module& module,
                      std::vector<Diagnostic>& notes);

}  // namespace acctune::frontend::fortran
