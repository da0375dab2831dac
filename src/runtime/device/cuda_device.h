#pragma once

#include <memory>

#include "runtime/device/device.h"

namespace acctune::runtime {

/// These throw UserError if there is no driver.
int count_gpus();
DeviceInfo describe_gpu(int number);
std::unique_ptr<Device> open_gpu(int number);

}  // namespace acctune::runtime
