#include "search/replay/energy_meter.h"

#include <fmt/core.h>

#include "runtime/device/cuda_driver.h"
#include "search/deadline.h"
#include "support/error.h"

namespace acctune::search {

namespace cuda = runtime::cuda;

std::string pci_address(int gpu) {
  int device = 0;
  cuda::check(cuda::driver().cuDeviceGet(&device, gpu), "find the GPU");
  const auto attribute = [&](int which) {
    int value = 0;
    cuda::check(cuda::driver().cuDeviceGetAttribute(&value, which, device), "find the GPU's PCI address");
    return value;
  };
  return fmt::format("{:08X}:{:02X}:{:02X}.0", attribute(cuda::kPciDomain), attribute(cuda::kPciBus),
                     attribute(cuda::kPciDevice));
}

EnergyMeter::EnergyMeter(int gpu)
    : library_("libnvidia-ml.so.1", "Energy is read through NVML, which comes with NVIDIA's driver.") {
  int (*start)() = nullptr;
  int (*find)(const char*, void**) = nullptr;
  library_.bind(start, "nvmlInit_v2");
  library_.bind(find, "nvmlDeviceGetHandleByPciBusId_v2");
  library_.bind(error_string_, "nvmlErrorString");
  library_.bind(read_, "nvmlDeviceGetTotalEnergyConsumption");
  runtime::keep_loaded(library_.get("nvmlInit_v2"));  // It may have started threads.
  check(start());
  check(find(pci_address(gpu).c_str(), &device_));
  millijoules();
}

void EnergyMeter::check(int result) const {
  if (result != 0) throw UserError(fmt::format("cannot read the GPU's energy counter: {}", error_string_(result)));
}

std::uint64_t EnergyMeter::millijoules() const {
  unsigned long long count = 0;
  check(read_(device_, &count));
  return count;
}

// The counter moves only every 20 to 100 ms, so turns are counted from one of its steps to another. It is read while
// the GPU works.
double EnergyMeter::joules_per_turn(const std::function<void()>& queue, const std::function<void()>& wait,
                                    Microseconds window) const {
  std::uint64_t reading = millijoules();
  double turns = 0;
  const auto run_to_next_step = [&] {
    const Deadline stuck(std::chrono::seconds(2));
    for (const std::uint64_t last = reading; reading == last; ++turns) {
      const bool is_last_chance = stuck.has_passed();
      queue();
      reading = millijoules();
      wait();
      if (is_last_chance && reading == last) throw UserError("the GPU's energy counter does not move");
    }
  };
  // The first step still holds some of what ran before.
  run_to_next_step();
  run_to_next_step();
  const std::uint64_t first = reading;
  turns = 0;
  const Deadline end(window);
  do run_to_next_step();
  while (!end.has_passed());
  return 1e-3 * static_cast<double>(reading - first) / turns;
}

}  // namespace acctune::search
