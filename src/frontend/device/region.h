#pragma once

#include "frontend/device/functions.h"
#include "frontend/items.h"

namespace acctune::frontend {

struct LoweredRegion {
  ir::Region region;
  HostLaunch launch;
  std::vector<Diagnostic> notes;
};

LoweredRegion lower_region(DeviceFunctions& functions, const Construct& construct);

}  // namespace acctune::frontend
