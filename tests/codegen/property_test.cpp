// Random loop nests under random legal schedules equal sequential execution.
#include <gtest/gtest.h>

#include "codegen/property/machine.h"

namespace acctune::test {
namespace {

class RandomProgram : public testing::TestWithParam<int> {};

TEST_P(RandomProgram, IsRightAsCudaText) { expect_sequential_result(runtime::DeviceKind::Nvidia, GetParam()); }

TEST_P(RandomProgram, IsRightOnMulticore) { expect_sequential_result(runtime::DeviceKind::Multicore, GetParam()); }

INSTANTIATE_TEST_SUITE_P(Seeds, RandomProgram, testing::ValuesIn(seeds(24)), testing::PrintToStringParamName());

}  // namespace
}  // namespace acctune::test
