#include "search/agreement.h"

#include <csignal>

#include <gmock/gmock.h>

#include "support/error.h"

namespace acctune::search {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

ExpectedOutcome::Judgement judge(const std::vector<Outcome>& untuned, const Outcome& tuned) {
  ExpectedOutcome expected({.relative = 1e-5, .absolute = 1e-12}, {"a.c"});
  for (const Outcome& outcome : untuned) expected.add({outcome});
  return expected.judge({tuned});
}

bool agree(const std::string& untuned, const std::string& tuned) {
  return !judge({{.output = untuned}}, {.output = tuned}).difference;
}

TEST(Agreement, RealsHaveAToleranceAndNothingElseDoes) {
  EXPECT_TRUE(agree("sum=1.000000e+03\n", "sum=1.000009e+03\n"));
  EXPECT_FALSE(agree("sum=1.000000e+03\n", "sum=1.000020e+03\n"));
  EXPECT_TRUE(agree("0.123", "0.124"));
  EXPECT_FALSE(agree("0.123", "0.125"));
  EXPECT_TRUE(agree("-0.000", "0.000"));
  EXPECT_FALSE(agree("100000000", "100000001"));
  EXPECT_FALSE(agree("1.5", "nan"));
  EXPECT_FALSE(agree("PASS", "FAIL"));
  EXPECT_FALSE(agree("1\n2\n", "1\n"));
}

TEST(Agreement, MasksOnlyWhatVariesUntuned) {
  const std::vector<Outcome> untuned = {{.output = "ok\nseed 17 sum 5\n"}, {.output = "ok\nseed 42 sum 5\n"}};
  const auto judgement = judge(untuned, {.output = "ok\nseed 99 sum 5\n"});
  EXPECT_EQ(judgement.difference, std::nullopt);
  EXPECT_EQ(judgement.compared_words, 4);
  EXPECT_THAT(judgement.masked, ElementsAre(HasSubstr("1 line, from line 2")));
  EXPECT_THAT(judge(untuned, {.output = "ok\nseed 99 sum 6\n"}).difference, Optional(HasSubstr("line 2")));
}

TEST(Agreement, ACoarseTimerIsMaskedByItsLabel) {
  EXPECT_TRUE(agree("took 12 ms", "took 3 ms"));
  EXPECT_TRUE(agree(" Time in seconds =   0.09", " Time in seconds =   0.01"));
  EXPECT_FALSE(agree("time 0.50 residual 0.25", "time 0.50 residual 0.75"));
  EXPECT_FALSE(agree("time steps 12", "time steps 13"));
}

TEST(Agreement, OutputOfVaryingLengthIsComparedAtItsEnds) {
  const std::vector<Outcome> untuned = {{.output = "start\n.\nsum 5\n"}, {.output = "start\n.\n.\n.\nsum 5\n"}};
  EXPECT_EQ(judge(untuned, {.output = "start\n.\n.\nsum 5\n"}).difference, std::nullopt);
  EXPECT_NE(judge(untuned, {.output = "start\n.\n.\nsum 6\n"}).difference, std::nullopt);
}

TEST(Agreement, StandardErrorCountsButForWhatAcctunePrints) {
  const Outcome untuned{.errors = "ACC: Execute kernel\nsrc/a.c:3: warning: unset\n    3 | x\nsum 5\n"};
  EXPECT_EQ(judge({untuned}, {.errors = "ACC: (tuned)\n/tmp/a.c:4: warning: unset\n    4 | x\nsum 5\n"}).difference,
            std::nullopt);
  EXPECT_THAT(judge({untuned}, {.errors = "sum 6\n"}).difference, Optional(HasSubstr("standard error")));
}

TEST(Agreement, TheExitStatusMustRepeat) {
  EXPECT_EQ(judge({{.exit_status = 3}}, {.exit_status = 3}).difference, std::nullopt);
  EXPECT_THAT(judge({{.exit_status = 3}}, {}).difference, Optional(HasSubstr("exit status 0")));
  EXPECT_THAT(judge({{}}, {.signal = SIGSEGV}).difference, Optional(HasSubstr("signal")));
  EXPECT_THROW(judge({{.exit_status = 3}, {}}, {}), UserError);
}

}  // namespace
}  // namespace acctune::search
