// Shifted tiles, and runs of neighbours that hang over the ends of their range.
#include "codegen/overhang.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "codegen/outlined.h"
#include "codegen/property/machine.h"
#include "codegen/property/programs.h"

namespace acctune::test {
namespace {

/// How far a loop over `i` from 4 up to 96 may overhang, with arrays of 100 elements.
int overhang_of(const std::string& statement, const std::string& counter_type = "int") {
  const codegen::Outline outline = outline_of(
      fmt::format("void f(int* a, int* b, int zero, long lower) {{\n#pragma acc parallel loop present(a[:1], b[:1])\n"
                  "for ({} i = 4; i < 96; i++) {}\n}}\n",
                  counter_type, statement));
  std::vector<codegen::Argument> arguments(outline.parameters.size());
  for (size_t index = 0; index < arguments.size(); ++index) {
    if (outline.parameters[index].passing < ir::Passing::Array) continue;
    const codegen::DeviceAddress begin = 4096 * (index + 1);
    arguments[index].set(begin);
    arguments[index].extent = {begin, begin + 100 * sizeof(int)};
  }
  return codegen::safe_overhangs(outline.kernels.front(), arguments).at(0);
}

TEST(Overhang, ReadsOnlyWhatIsOnTheDevice) {
  EXPECT_EQ(overhang_of("a[i] = b[i - 1] + b[i + 1] / 2;"), 3);
  EXPECT_EQ(overhang_of("a[i + 4] = b[99 - i];"), 3);
  EXPECT_EQ(overhang_of("a[i] = b[i - 2];"), 2);
  EXPECT_EQ(overhang_of("a[i] = b[i + 3];"), 1);
  EXPECT_EQ(overhang_of("a[i] = b[103 - i];"), 0);
  EXPECT_EQ(overhang_of("a[i] = b[b[i] & 7];"), 0);
  EXPECT_EQ(overhang_of("a[i] = i > 95 ? ((int (*)[2][2])b)[0][zero][0] : 0;"), 0);
}

TEST(Overhang, RestsOnlyOnArgumentsThatDecideALaunch) {
  EXPECT_EQ(overhang_of("a[i] = b[i + zero];"), 0);
  EXPECT_EQ(overhang_of("a[i] = b[i - lower];"), 3);
}

TEST(Overhang, ComputesNothingThatOnlyRealIterationsMakeSafe) {
  EXPECT_EQ(overhang_of("a[i] = 7 / b[i];"), 0);
  EXPECT_EQ(overhang_of("a[i] = 7 % (i - 3);"), 0);
  EXPECT_EQ(overhang_of("a[i] = b[i];", "unsigned"), 0);
  EXPECT_EQ(overhang_of("a[i] = b[(i + 2147483552) - 2147483552L];"), 0);
  EXPECT_EQ(overhang_of("a[i] = b[(i + 2147483552L) - 2147483552L];"), 3);
}

std::vector<ir::Schedule> shifted_schedules(Dice& dice) {
  std::vector<ir::Schedule> schedules(8);
  for (ir::Schedule& schedule : schedules) {
    const int width = dice.pick({1, 2, 3, 4, 4, 8});
    const ir::Axis rows{.loops = {0},
                        .gang = true,
                        .workers = dice.pick({1, 2}),
                        .work = dice.pick({1, 2}),
                        .marches = dice.chance(30)};
    const ir::Axis columns{.loops = {1},
                           .gang = dice.chance(70),
                           .lanes = dice.pick({2, 2, 4, 32}),
                           .work = width * dice.pick({1, 2}),
                           .width = width,
                           .shift = dice.pick({0, 1, 2, 3, 4, 7, 21})};
    schedule = {.nests = {{{rows, columns}}}, .folds = dice.chance(85)};
  }
  return schedules;
}

class ShiftedStencil : public testing::TestWithParam<int> {};

TEST_P(ShiftedStencil, IsRight) {
  Dice dice(GetParam());
  const std::vector<ir::Schedule> schedules = shifted_schedules(dice);
  const char* columns = dice.pick({"int j = 1; j < m; j++", "long j = 0; j < m; j++", "int j = m - 1; j > 0; j--"});
  const int first = dice.pick({0, 1, 2, 4, 60});
  const std::string region = fmt::format(
      "#pragma acc parallel loop collapse(2) reduction(+:total)\nfor (int i = 0; i < n; i++) for ({0}) {{\n"
      "const int at = i * 50 + j + {1};\nconst long sum = grid[at] * 3 + grid[at + 1] - grid[at + 50] + j;\n"
      "u2[i * 48 + j] = sum;\nv2[i * 48 + j + 4] {2} sum;\ntotal += sum;\n}}\n",
      columns, first, dice.pick({"=", "+="}));
  expect_sequential_result(runtime::DeviceKind::Nvidia, GetParam(), region, schedules);
}

INSTANTIATE_TEST_SUITE_P(Seeds, ShiftedStencil, testing::ValuesIn(seeds(8)), testing::PrintToStringParamName());

}  // namespace
}  // namespace acctune::test
