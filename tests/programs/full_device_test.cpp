// With two thirds of the device's memory in use, there is no room for a second copy to restore and compare with.
#include <gmock/gmock.h>

#include "programs/devices.h"

namespace acctune::test {
namespace {

constexpr std::string_view kProgram = R"(#include <openacc.h>
#include <stdio.h>
#include <stdlib.h>
int main(void) {
  const long n = acc_get_property(0, acc_device_nvidia, acc_property_memory) / 3 * 2 / sizeof(long);
  long *a = calloc(n, sizeof *a);
#pragma acc parallel loop copy(a[0:n])
  for (long i = 0; i < 1000; i++) a[n - 1 - i * (n / 1000)] += i + 1;
  printf("%ld %ld\n", a[n - 1], a[n - 1 - 999 * (n / 1000)]);
}
)";

/// The number of trials ends the search, and wall time vetoes nothing, so that a busy machine changes no result.
constexpr std::string_view kSettings = R"(budget = '10m'
check = { runs = 1, allowed_slowdown = 1e6 }
search = { pool = 200, finalists = 2, trials = 2 }
)";

using FullDevice = testing::TestWithParam<Device>;

TEST_P(FullDevice, IsTunedByComparingThroughTheHost) {
  if (!is_available(GetParam())) GTEST_SKIP() << "this machine has no GPU";
  Environment environment = environment_for(GetParam());
  environment["STAND_IN_MEMORY"] = "60000000";
  const Workspace workspace(environment);
  workspace.write("a.c", kProgram);
  workspace.write("acctune.toml", kSettings);
  ASSERT_TRUE(succeeded(workspace.acctune({"tune", "a.c"})));
  EXPECT_THAT(workspace.read("acctune-out/report.json"), testing::HasSubstr("1 variant"));
  ASSERT_TRUE(succeeded(build(workspace, "a.c", "program")));
  EXPECT_TRUE(prints(workspace, "program", {}, "1 1000", "acctune.db"));
}

INSTANTIATE_TEST_SUITE_P(, FullDevice, testing::Values(Device::StandIn, Device::Gpu),
                         [](const testing::TestParamInfo<Device>& device) { return to_string(device.param); });

}  // namespace
}  // namespace acctune::test
