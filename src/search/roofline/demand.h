#pragma once

#include "codegen/scheduling.h"
#include "search/roofline/roofline.h"

namespace acctune::search {

/// From the kernel's IR and the launch's values. `footprint` is the size of all that it may reach.
Demand demand_of(const codegen::Situation& situation, Bytes footprint);

}  // namespace acctune::search
