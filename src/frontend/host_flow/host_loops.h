// Host loops that a placement plan could run on the device instead.
#pragma once

#include "frontend/device/functions.h"
#include "frontend/items.h"

namespace acctune::frontend {

struct HostLoop {
  ir::Region region;
  std::string done;    ///< A variable, which
  std::string launch;  ///< this statement sets if a device ran the loop.
  bool multiplies_and_adds = false;
};

/// Nothing unless the loop only fills arrays of numbers, by arithmetic that a device repeats bit for bit.
/// `region` is the number that it will have in the module, and `site` the host's expression for its acctune_site.
std::optional<HostLoop> lower_host_loop(DeviceFunctions& device, const FunctionDecl* function, const ForStmt* loop,
                                        int region, const std::string& site);

}  // namespace acctune::frontend
