// A kernel that runs at several sizes.
#include "search/finding.h"
#include "search/tuned_program.h"

namespace acctune::test {
namespace {

using namespace std::chrono_literals;

TEST(TuneSizes, AChangingSizeCompilesOnlySoManyFoldedVariants) {
  const TunedProgram program(R"(#include <stdio.h>
int main(int count, char **words) {
  static int a[400];
  for (int n = 300; n < (count > 1 ? 320 : 301); n++) {
#pragma acc parallel loop copy(a)
    for (int i = 0; i < n; i++) a[i]++;
  }
  printf("%d %d", a[0], a[318]);
}
)");
  program.configure(8, "[[region]]\nat = 'a.c'\npin = '0 gang vector(32); fold'");
  ASSERT_TRUE(succeeded(program.tune()));
  ASSERT_TRUE(succeeded(program.acctune({"cc", "a.c", "-o", "a"})));
  const Outcome outcome = program.run({"./a", "all"}, {{"ACCTUNE_DEBUG", "3"}, {"ACCTUNE_CACHE", program.path("new")}});
  EXPECT_EQ(outcome.output, "20 1");
  int compiled = 0;
  std::istringstream trace(outcome.errors);
  for (std::string line; std::getline(trace, line);) compiled += line.starts_with("ACC: Kernel cache miss") ? 1 : 0;
  EXPECT_EQ(compiled, 5) << "four with their sizes, and one for all others";
}

TEST(TuneSizes, TheDirectivesAreBestForAllSizesTogether) {
  const search::Choice baseline{"baseline", 100us};
  const search::Choice narrow{"narrow", 50us, ir::DirectiveEdits()};
  const search::Choice wide{"wide", 60us, ir::DirectiveEdits()};
  const auto chosen_with = [&](std::uint64_t short_launches) {
    std::vector<search::Finding> findings(2);
    findings[0].launches = 10;
    findings[0].baseline = baseline;
    findings[0].finalists = {{"not standard", 1us}, narrow, wide};
    findings[1].launches = short_launches;
    findings[1].baseline = {"baseline", 10us};
    findings[1].times = {{"narrow", 30us}, {"wide", 11us}};
    search::compromise(findings, 0.01);
    return findings[0].standard.schedule;
  };
  EXPECT_EQ(chosen_with(1), "narrow");
  EXPECT_EQ(chosen_with(100), "wide");
  EXPECT_EQ(chosen_with(1000), "baseline");
}

}  // namespace
}  // namespace acctune::test
