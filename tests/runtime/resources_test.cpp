#include "runtime/jit/resources.h"

#include <gtest/gtest.h>

namespace acctune::runtime {
namespace {

constexpr std::string_view kLog = R"(ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'main_1' for 'sm_90'
ptxas info    : Function properties for main_1
ptxas         .     400 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 32 registers, used 1 barriers, 400 bytes cumulative stack size, 4096 bytes smem
ptxas info    : Compiling entry function 'main_12' for 'sm_90'
ptxas info    : Function properties for main_12
ptxas         .     0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 72 registers, used 0 barriers
)";

TEST(Resources, ComeFromTheEntrysOwnPartOfTheLog) {
  const KernelResources first = resources_in_log(kLog, "main_1").value();
  EXPECT_EQ(std::tuple(first.registers, first.shared, first.local), std::tuple(32, Bytes(4096), Bytes(400)));
  const KernelResources second = resources_in_log(kLog, "main_12").value();
  EXPECT_EQ(std::tuple(second.registers, second.shared, second.local), std::tuple(72, Bytes(), Bytes()));
  EXPECT_FALSE(resources_in_log(kLog, "main"));
}

TEST(Resources, LimitOccupancy) {
  const codegen::Target h100;
  EXPECT_EQ(occupancy({.registers = 32}, 256, h100), 1.0);
  EXPECT_EQ(occupancy({.registers = 64}, 256, h100), 0.5);
  EXPECT_EQ(occupancy({.registers = 32}, 32, h100), 0.5);
  EXPECT_EQ(occupancy({.registers = 32, .shared = Bytes(48U << 10U)}, 128, h100), 0.25);
}

}  // namespace
}  // namespace acctune::runtime
