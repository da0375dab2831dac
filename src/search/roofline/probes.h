// Small kernels that each run into one limit of a device.
#pragma once

#include <string>

#include "runtime/device/device.h"
#include "search/roofline/roofline.h"

namespace acctune::search {

/// The text to compile for measure_limits.
std::string probe_source(const codegen::Target& target);

DeviceLimits measure_limits(runtime::Device& device, const std::string& binary);

}  // namespace acctune::search
