#pragma once

#include <cstdint>
#include <vector>

#include "ir/schedule.h"
#include "runtime/device/device.h"

namespace acctune::test {

/// The seeds of the random programs: `count` of them, or those that ACCTUNE_TEST_SEEDS=FIRST:END names.
std::vector<int> seeds(int count);

/// Expects the random program of this seed to give its sequential result under random schedules.
/// A `region` and `schedules` take the place of random ones, and then every access is checked.
void expect_sequential_result(runtime::DeviceKind kind, int seed, const std::string& region = "",
                              const std::vector<ir::Schedule>& schedules = {});

/// Expects the device's compiler to accept the same kernels.
void expect_to_compile(const codegen::Target& target, int seed);

/// The kernels that expect_sequential_result runs on a GPU.
std::string cuda_text(int seed);

}  // namespace acctune::test
