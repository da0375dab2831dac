#include <gtest/gtest.h>

#include "codegen/property/machine.h"
#include "runtime/device/devices.h"
#include "runtime/jit/compiler.h"

namespace acctune::test {
namespace {

class RandomGpuProgram : public testing::TestWithParam<int> {};

TEST_P(RandomGpuProgram, IsRight) {
  if (runtime::device_count(runtime::DeviceKind::Nvidia) == 0) GTEST_SKIP() << "this machine has no GPU";
  expect_sequential_result(runtime::DeviceKind::Nvidia, GetParam());
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomGpuProgram, testing::ValuesIn(seeds(8)), testing::PrintToStringParamName());

TEST(Nvrtc, CompilesRandomProgramsForEachArchitecture) {
  try {
    runtime::nvrtc_version();
  } catch (const UserError& error) {
    GTEST_SKIP() << error.what();
  }
  for (const int architecture : {75, 80, 90, 120}) expect_to_compile({.architecture = architecture}, architecture);
}

}  // namespace
}  // namespace acctune::test
