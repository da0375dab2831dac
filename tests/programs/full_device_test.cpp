// With two thirds of the device's memory in use, there is no room for a second copy to restore and compare with.
#include <gmock/gmock.h>

#include "programs/devices.h"
#include "search/tuned_program.h"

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

using FullDevice = testing::TestWithParam<Device>;

TEST_P(FullDevice, IsTunedByComparingThroughTheHost) {
  if (!is_available(GetParam())) GTEST_SKIP() << "this machine has no GPU";
  Environment environment = environment_for(GetParam());
  environment["STAND_IN_MEMORY"] = "60000000";
  const TunedProgram program(kProgram, environment, 2);
  ASSERT_TRUE(succeeded(program.tune()));
  EXPECT_THAT(program.report().compared, testing::Contains(testing::HasSubstr("1 variant")));
  ASSERT_TRUE(succeeded(build(program, "a.c", "program")));
  EXPECT_TRUE(prints(program, "program", {}, "1 1000", "acctune.db"));
}

INSTANTIATE_TEST_SUITE_P(, FullDevice, testing::Values(Device::StandIn, Device::Gpu),
                         [](const testing::TestParamInfo<Device>& device) { return to_string(device.param); });

}  // namespace
}  // namespace acctune::test
