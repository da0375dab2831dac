#include "runtime/jit/resources.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "codegen/gpu_limits.h"
#include "runtime/jit/compiler.h"

namespace acctune::runtime {
namespace {

/// The number in front of the first `words`, or 0.
int number_before(std::string_view text, std::string_view words) {
  const size_t end = text.find(words);
  if (end == std::string_view::npos) return 0;
  const size_t begin = text.find_last_not_of("0123456789", end - 1) + 1;
  int number = 0;
  std::from_chars(text.data() + begin, text.data() + end, number);
  return number;
}

}  // namespace

std::optional<KernelResources> resources_in_log(std::string_view log, std::string_view entry) {
  const size_t begin = log.find(fmt::format("Function properties for {}\n", entry));
  const size_t usage = log.find("Used ", begin);
  if (usage == std::string_view::npos) return std::nullopt;
  const std::string_view text = log.substr(begin, log.find('\n', usage) - begin);
  // Bank 0 holds only the parameters.
  const int constants = number_before(text, " bytes cmem[2]") + number_before(text, " bytes cmem[3]");
  return KernelResources{number_before(text, " registers"), Bytes(number_before(text, " bytes smem")), Bytes(constants),
                         Bytes(number_before(text, " bytes stack frame"))};
}

KernelResources compiled_resources(const codegen::KernelCode& code, const codegen::Target& target) {
  const auto resources = resources_in_log(assembler_log(code, target), code.entry);
  if (!resources) throw UserError(fmt::format("NVRTC {} does not report a kernel's registers", nvrtc_version()));
  return *resources;
}

double occupancy(const KernelResources& resources, int threads, const codegen::Target& target) {
  using codegen::kWarp;
  constexpr int kPartitions = 4;
  const int warps = divide_up(threads, kWarp);
  const int warp_registers = round_up(std::max(resources.registers, 1) * kWarp, 256);
  const int reserved_shared = target.architecture >= 80 ? 1024 : 0;
  const int shared = round_up(std::max(static_cast<int>(resources.shared.count()) + reserved_shared, 1), 128);
  const int gangs = std::min({target.max_gangs_per_processor, target.max_threads_per_processor / (warps * kWarp),
                              target.registers_per_processor / kPartitions / warp_registers * kPartitions / warps,
                              static_cast<int>(target.shared_memory_per_processor.count()) / shared});
  return static_cast<double>(gangs * warps * kWarp) / target.max_threads_per_processor;
}

}  // namespace acctune::runtime
