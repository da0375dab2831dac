// A GPU's energy counter, through NVML, which is opened at run time. Nothing here changes a setting of the device.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "runtime/device/shared_library.h"
#include "support/units.h"

namespace acctune::search {

/// Such as "00000000:1B:00.0". Unlike a device's number, it means the same GPU to every process and library.
std::string pci_address(int gpu);

class EnergyMeter {
 public:
  /// Throws UserError if there is no NVML, or the GPU has no counter.
  explicit EnergyMeter(int gpu);

  /// The whole board's joules for each turn of `queue` and then `wait`, over about `window`.
  double joules_per_turn(const std::function<void()>& queue, const std::function<void()>& wait,
                         Microseconds window) const;

 private:
  void check(int result) const;
  std::uint64_t millijoules() const;

  runtime::SharedLibrary library_;
  const char* (*error_string_)(int) = nullptr;
  int (*read_)(void*, unsigned long long*) = nullptr;
  void* device_ = nullptr;
};

}  // namespace acctune::search
