// Code generation: a pure function from a kernel, a schedule, facts and a target to source text.
#pragma once

#include <compare>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "codegen/facts.h"
#include "codegen/target.h"
#include "ir/schedule.h"

namespace acctune::codegen {

struct CodeOptions {
  bool checked = false;  ///< Test accesses against Argument::extent, and report a bad one as a Fault.
  /// Run only the iterations of the outermost loop that LaunchResources names. For the empty schedule of a kernel
  /// with sampled_loop(). Results of that loop's reductions are then partial.
  bool sampled = false;

  auto operator<=>(const CodeOptions&) const = default;
};

/// A place where a kernel can stop the program.
struct FaultSite {
  Position position;
  std::string message;   ///< Empty for a bad access through a parameter.
  size_t parameter = 0;  ///< The array of a bad access,
  int element_size = 0;  ///< and the size that its indices count in.
};

struct Signature;

struct KernelCode {
  /// For Cuda an `extern "C" __global__` function. For Cpu, `extern "C" void entry(void** parameters, long gangs)`,
  /// which starts its own OpenMP threads. Equal entries mean equal code.
  std::string entry;
  std::string source;  ///< Needs translation_unit() around it.
  int threads = 1;     ///< In a gang; the launch is one-dimensional.
  bool fast_math = false;
  std::vector<FaultSite> fault_sites;
  std::shared_ptr<const Signature> signature;
};

/// Throws UserError if the size of a private array is not known before the launch.
/// The schedule must be legal under the facts. Schedules that differ only in a non-zero `gangs` give the same code.
KernelCode generate(const Kernel& kernel, const ir::Schedule& schedule, const Facts& facts, const Target& target,
                    const CodeOptions& options = {});

/// Header-free C++17 that defines all of `kernels`, which must have distinct entries.
std::string translation_unit(std::span<const KernelCode* const> kernels, const Target& target);

/// The options that NVRTC or the host compiler needs to keep the IR's arithmetic, the architecture included.
std::vector<std::string> compiler_options(const Target& target);

/// The id of the loop that CodeOptions::sampled restricts, if the kernel is one loop nest.
std::optional<int> sampled_loop(const Kernel& kernel);

}  // namespace acctune::codegen
