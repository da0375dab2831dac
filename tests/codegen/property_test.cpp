// Random loop nests under random legal schedules equal sequential execution.
#include <gtest/gtest.h>

#include "codegen/property/machine.h"

namespace acctune::test {
namespace {

constexpr int kSeeds = 24;

class RandomProgram : public testing::TestWithParam<int> {};

TEST_P(RandomProgram, IsRightAsCudaText) { expect_sequential_result(runtime::DeviceKind::Nvidia, GetParam()); }

TEST_P(RandomProgram, IsRightOnMulticore) { expect_sequential_result(runtime::DeviceKind::Multicore, GetParam()); }

INSTANTIATE_TEST_SUITE_P(Seeds, RandomProgram, testing::ValuesIn(seeds(kSeeds)), testing::PrintToStringParamName());

TEST(RandomPrograms, GiveEveryTransformationSomethingToDo) {
  std::map<std::string, int> programs_with;
  for (const int seed : seeds(kSeeds)) {
    const std::string text = cuda_text(seed);
    for (const char* mark : {"grid_kept", "_of_part", "_in_gang", "_element", "_early", "int step = 0", "] = grid[",
                             "j_number", "_first >= 0"})
      programs_with[mark] += text.find(mark) != std::string::npos ? 1 : 0;
  }
  for (const auto& [mark, count] : programs_with) EXPECT_GT(count, 0) << mark;
}

}  // namespace
}  // namespace acctune::test
