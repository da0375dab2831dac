// Outlining a region, generating its code and reading the cache take milliseconds, which a program would pay at each
// kernel's first launch. A second thread does all that while the driver starts, for the kernels of the last run.
#pragma once

#include <thread>
#include <vector>

#include "codegen/generate.h"
#include "runtime/device/device.h"
#include "runtime/launch/registry.h"

namespace acctune::runtime {

/// What generated code is a function of. A recipe that no longer fits the run is never asked for, and does no harm.
struct Recipe {
  const Region* region = nullptr;
  size_t kernel = 0;
  std::string schedule;
  codegen::Facts facts;

  auto operator<=>(const Recipe&) const = default;
};

struct PreparedKernel {
  Recipe recipe;
  codegen::KernelCode code;
  std::string binary;
};

class Rehearsal {
 public:
  Rehearsal(DeviceInfo device, codegen::CodeOptions options);

  /// Stops the thread, and gives what it has prepared.
  std::vector<PreparedKernel> finish();

  /// Keeps, in the kernel cache, what this run used. Call it after finish().
  void remember(const std::vector<Recipe>& used) const;

 private:
  void prepare(const std::stop_token& stop);

  DeviceInfo device_;
  codegen::CodeOptions options_;
  std::string key_;
  std::string last_run_;
  std::vector<PreparedKernel> prepared_;
  std::jthread thread_;
};

}  // namespace acctune::runtime
