// Which devices this machine has. Only open_device starts one.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "runtime/device/device.h"

namespace acctune::runtime {

/// "nvidia" or "multicore".
std::string_view to_string(DeviceKind kind);

/// 0 for Nvidia if there is no driver.
int device_count(DeviceKind kind);

/// These three throw a UserError that says why there is no such device.
void require_device(DeviceKind kind, int number);
DeviceInfo describe_device(DeviceKind kind, int number);
std::unique_ptr<Device> open_device(DeviceKind kind, int number);

/// The newest CUDA release that the driver supports, such as "13.0". Throws a UserError that says why there is none.
std::string cuda_driver_version();

}  // namespace acctune::runtime
