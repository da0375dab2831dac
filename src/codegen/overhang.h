// A lane's run of neighbours is loaded at once only if all its iterations load. At the ends of a range some of them do
// not exist, and may load all the same where that is proven harmless.
#pragma once

#include <vector>

#include "codegen/arguments.h"
#include "codegen/kernel.h"

namespace acctune::codegen {

/// The longest such run. All but one of its iterations may lie outside the range.
constexpr int kOverhangingRun = 4;

/// By loop id: how many iterations past each end of its range would read only what is on the device.
std::vector<int> safe_overhangs(const Kernel& kernel, Arguments arguments);

}  // namespace acctune::codegen
