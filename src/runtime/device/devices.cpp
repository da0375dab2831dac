#include "runtime/device/devices.h"

#include <fmt/core.h>

#include "runtime/device/cpu_device.h"
#include "runtime/device/cuda_device.h"

namespace acctune::runtime {

void require_device(DeviceKind kind, int number) {
  int count = 1;
  try {
    if (kind == DeviceKind::Nvidia) count = count_gpus();
  } catch (const UserError& error) {
    throw UserError("there is no nvidia device: " + error.diagnostic().message,
                    "The multicore device runs on the CPU instead.");
  }
  if (number < 0 || number >= count) {
    throw UserError(fmt::format("there is no {} device number {}: this machine has {}, numbered from 0",
                                to_string(kind), number, count));
  }
}

std::string_view to_string(DeviceKind kind) { return kind == DeviceKind::Nvidia ? "nvidia" : "multicore"; }

int device_count(DeviceKind kind) {
  try {
    return kind == DeviceKind::Nvidia ? count_gpus() : 1;
  } catch (const UserError&) {
    return 0;
  }
}

DeviceInfo describe_device(DeviceKind kind, int number) {
  require_device(kind, number);
  return kind == DeviceKind::Nvidia ? describe_gpu(number) : describe_cpu();
}

std::unique_ptr<Device> open_device(DeviceKind kind, int number) {
  require_device(kind, number);
  return kind == DeviceKind::Nvidia ? open_gpu(number) : open_cpu();
}

}  // namespace acctune::runtime
