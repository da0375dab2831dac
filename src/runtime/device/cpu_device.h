// The multicore device. Its memory is separate from the program's, so data clauses mean what they mean on a GPU.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/device/device.h"

namespace acctune::runtime {

DeviceInfo describe_cpu();
std::unique_ptr<Device> open_cpu();

/// A field of /proc/cpuinfo, such as "flags"; empty if there is none.
std::string cpu_property(std::string_view name);

}  // namespace acctune::runtime
