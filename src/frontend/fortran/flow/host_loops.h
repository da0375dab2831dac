// Host loops and array assignments that a placement plan may run on the device.
#pragma once

#include <optional>

#include "frontend/fortran/host/companion.h"

namespace acctune::frontend::fortran {

struct HostLoop {
  int region = 0;
  Lines launch;  ///< They set the logical variable that was named.
  bool multiplies_and_adds = false;
};

/// Adds the statement to the module as a region, if a device would give the very same bits.
std::optional<HostLoop> lower_host_loop(DeviceCode& device, const Unit& unit, const Stmt& stmt, ir::Module& module,
                                        Companion& companion, const std::string& done);

}  // namespace acctune::frontend::fortran
