// The part of NVML that reads energy. A launch costs a millijoule for each thread of one block, whatever it does.
#include <string_view>

#include "machine.h"
#include "settings.h"

using namespace stand_in;

namespace {

constexpr int kNotSupported = 3;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return 0; }

const char* nvmlErrorString(int) { return "Not Supported"; }

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** device) {
  const std::scoped_lock lock(machine().mutex);
  const std::string_view text = address;
  *device = &machine().gpus.at(std::stoi(std::string(text.substr(text.find(':') + 1)), nullptr, 16));
  return 0;
}

int nvmlDeviceGetTotalEnergyConsumption(void* device, unsigned long long* millijoules) {
  const std::scoped_lock lock(machine().mutex);
  *millijoules = static_cast<Gpu*>(device)->millijoules;
  return number_setting("STAND_IN_NO_ENERGY", 0) != 0 ? kNotSupported : 0;
}
}
// NOLINTEND(readability-identifier-naming)
