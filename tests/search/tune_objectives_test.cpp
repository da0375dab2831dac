// What steers a search: the roofline, other winners, energy, fast math and the user's rules.
#include "runtime/jit/kernel_cache.h"
#include "search/replay/protocol.h"
#include "search/roofline/probes.h"
#include "search/tuned_program.h"

namespace acctune::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

TEST(TuneRoofline, CountsEachByteOnceAndSaysWhatItGuesses) {
  const TunedProgram program(R"(#include <stdio.h>
static double a[40][50], b[40][50];
static struct { float x, y, unused; } points[100];
static int order[100];
int main(void) {
#pragma acc parallel loop collapse(2) copyin(a) copy(b)
  for (int i = 1; i < 11; i++)
    for (int j = 1; j < 21; j++) b[i][j] = a[i - 1][j] + a[i + 1][j], b[i][j] += a[i][j - 1] + a[i][j + 1];
#pragma acc parallel loop copy(points)
  for (int i = 0; i < 100; i++) points[i].x *= points[i].y;
#pragma acc parallel loop copyin(order) copy(b)
  for (int i = 0; i < 40; i++) b[i][0] = b[0][1 + order[i]];
}
)",
                             "nvidia", 1);
  program.configure(1, "least_share = 0");
  const Outcome outcome = program.tune();
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.output, HasSubstr("Roofline"));
  const std::vector<report::Region> regions = program.report().regions;
  const auto is = [](double bytes, double operations, bool is_estimate) {
    return testing::Optional(AllOf(Field(&report::Roofline::bytes, bytes),
                                   Field(&report::Roofline::operations, operations),
                                   Field(&report::Roofline::is_estimate, is_estimate)));
  };
  EXPECT_THAT(regions.at(0).roofline, is(2 * 200 * 8, 600, false));
  EXPECT_THAT(regions.at(1).roofline, is(3 * 100 * 4, 100, false));
  EXPECT_THAT(regions.at(2).roofline, is(40 * 4 + 40 * 8 + 50 * 8, 0, true));
  EXPECT_DOUBLE_EQ(regions[0].roofline->after_share, regions[0].roofline->floor / regions[0].after);
}

TEST(TuneRoofline, LimitsThatAKernelPassesAreMeasuredAgain) {
  const TunedProgram program(kRowSums, "nvidia", 1);
  runtime::KernelCache(program.path(".cache"), "the limits of Stand-in for a GPU with CUDA 13.0")
      .store(search::probe_source({}), encode(search::Reply{.limits = {1, 1, 1, 1, std::chrono::seconds(1)}}));
  ASSERT_TRUE(succeeded(program.tune()));
  EXPECT_THAT(program.log(), AllOf(HasSubstr("cached limits"), HasSubstr("measured limits")));
  EXPECT_LT(program.report().regions.at(0).roofline.value().after_share, 1);
}

TEST(TuneWarmStarts, ComeFromSimilarRegionsUnlessSwitchedOff) {
  const TunedProgram program(kRowSums, "nvidia", 3);
  const std::string odd = "0 gang vector(96)";
  for (const std::string file : {"warm.db", "cold.db"}) {
    database::Database(program.path(file), database::Database::IfMissing::Create)
        .add_winner({.key = {"another kernel", {"another GPU", "sm_80"}, {50, 30}},
                     .schedule = odd,
                     .time = Microseconds(1),
                     .untuned_time = Microseconds(2)});
  }
  ASSERT_TRUE(succeeded(program.tune({"--db", "warm.db", "a.c"})));
  EXPECT_THAT(program.log(), AllOf(HasSubstr(odd), HasSubstr("measured limits")));
  ASSERT_TRUE(succeeded(program.tune({"--db", "cold.db", "--no-warm-start", "a.c"})));
  EXPECT_THAT(program.log(), AllOf(Not(HasSubstr(odd)), HasSubstr("cached limits")));
}

TEST(TuneEnergy, TheWinnerTakesLessEnergyAndNoMoreTime) {
  const TunedProgram program(kRowSums, "nvidia", 4);
  const Outcome refused = program.tune({"--objective", "energy", "a.c"}, {{"STAND_IN_NO_ENERGY", "1"}});
  EXPECT_EQ(refused.exit_status, 1);
  EXPECT_THAT(refused.errors, HasSubstr("energy counter: Not Supported"));

  ASSERT_TRUE(succeeded(program.tune({"--objective", "energy", "a.c"})));
  const report::Region region = program.report().regions.at(0);
  EXPECT_NEAR(region.before_joules, 0.256, 0.01);  // The stand-in counts a millijoule for each thread of a gang.
  EXPECT_GT(region.after_joules, 0);
  EXPECT_LT(region.after_joules, region.before_joules);
  EXPECT_LE(region.after, region.before);
}

TEST(TuneFastMath, IsMarkedMeasuredAndGoneAfterTuningWithout) {
  const TunedProgram program(R"(#include <stdio.h>
#include <stdlib.h>
static float a[600];
int main(int argc, char **argv) {
  const int n = atoi(argv[1]);
  for (int i = 0; i < n; i++) a[i] = i + 0.1f;
#pragma acc parallel loop copy(a)
  for (int i = 0; i < n; i++) a[i] = a[i] / 3.0f;
  printf("%.9g\n", a[n - 1]);
}
)",
                             "nvidia", 2);
  ASSERT_TRUE(succeeded(program.tune({"--fast-math", "a.c", "--", "600"})));
  const report::Region fast = program.report().regions.at(0);
  EXPECT_THAT(fast.after_schedule, HasSubstr("fast-math"));
  EXPECT_THAT(fast.directives_schedule, Not(HasSubstr("fast-math")));
  EXPECT_THAT(fast.fast_math_error, testing::Optional(AllOf(testing::Gt(1e-8), testing::Lt(2e-7))));
  EXPECT_THAT(program.report().compared, Contains(HasSubstr("fast math")));

  // At another size, the first record would be the nearest, and a warm start.
  ASSERT_TRUE(succeeded(program.tune({"a.c", "--", "200"})));
  EXPECT_THAT(program.log(), Not(HasSubstr("fast-math")));
  EXPECT_THAT(program.kernel_winners(), AllOf(testing::SizeIs(2), Each(Not(testing::Truly(database::uses_fast_math)))));

  program.configure(2, "", "check.fast_math_tolerance = 1e-9");
  ASSERT_TRUE(succeeded(program.tune({"--fast-math", "a.c", "--", "600"})));
  EXPECT_THAT(program.report().regions.at(0).notes, Contains(HasSubstr("fast math is not used")));
}

TEST(TuneRules, APinWinsThoughSlowerAndASkipIsNotSearched) {
  const TunedProgram program(R"(#include <stdio.h>
static int a[300];
int main(void) {
#pragma acc parallel loop copy(a)
  for (int i = 0; i < 300; i++) a[i] = i;
#pragma acc parallel loop copy(a)
  for (int i = 0; i < 300; i++) a[i] *= 2;
#pragma acc parallel loop copy(a)
  for (int i = 1; i < 300; i++) a[i] += 3;
  printf("%d\n", a[299]);
}
)");
  const std::string wasteful = "0 gang vector(1024); gangs(16)";
  program.configure(8, "[[region]]\nat = 'a.c:4'\npin = '" + wasteful +
                           "'\n[[region]]\nat = 'a.c:6'\nskip = true\n"
                           "[[region]]\nat = 'a.c:8'\npin = '5 gang'\n[[region]]\nat = 'b.c'\nskip = true");
  ASSERT_TRUE(succeeded(program.tune()));
  const report::Report report = program.report();
  EXPECT_EQ(report.regions.at(0).after_schedule, wasteful);
  EXPECT_EQ(report.regions.at(1).trials, 0);
  EXPECT_THAT(report.regions.at(1).notes, Contains(HasSubstr("skipped by test.toml:")));
  EXPECT_THAT(report.regions.at(2).notes, Contains(HasSubstr("pins cannot be used")));
  EXPECT_THAT(report.notes, Contains(HasSubstr("launched no kernel at this place")));
}

}  // namespace
}  // namespace acctune::test
