#include "report/reasons.h"

#include <gmock/gmock.h>

#include "report/speed_up.h"

namespace acctune::report {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using namespace std::chrono_literals;

std::vector<std::string> reasons(std::string_view before, std::string_view after) {
  return reasons_for({ir::parse_schedule(before), ir::parse_schedule(after), {{"i", 9, 4096}, {"j", 12, 40}}});
}

TEST(Reasons, EachChangeIsNamedWithItsLoop) {
  EXPECT_THAT(
      reasons("0 gang; 1 vector(256)", "0 gang; 1 vector(32)"),
      Contains(HasSubstr("256 threads shared the 40 iterations of the j loop (line 12), so 84% of them had nothing")));
  EXPECT_THAT(reasons("0 gang vector(64), 1 gang", "0 gang, 1 gang vector(64)"),
              Contains(HasSubstr("along the j loop (line 12) instead of the i loop (line 9)")));
  EXPECT_THAT(reasons("0 gang vector(64)", "0*1 gang vector(64)"), Contains(HasSubstr("Threads now share the j loop")));
  EXPECT_THAT(
      reasons("0 gang vector(64)", "0 gang vector(64) work(4); 1 stage(8); fold"),
      ElementsAre(HasSubstr("shared memory"), HasSubstr("4 iterations of the i loop"), HasSubstr("compiled in")));
  EXPECT_THAT(reasons("0 gang work(4), 1 gang vector(64)", "0 gang, 1 gang vector(64) work(8)"),
              ElementsAre(HasSubstr("8 iterations of the j loop (line 12) together, where it took 4 in all")));
  EXPECT_THAT(reasons("0 gang; gangs(16)", "0 gang; gangs(528)"),
              ElementsAre(HasSubstr("528 gangs run instead of 16")));
}

TEST(Reasons, AChangeIsNeverLeftUnsaidAndNoneIsMadeUp) {
  EXPECT_THAT(reasons("0 gang; 1 unroll(8)", "0 gang"),
              ElementsAre(AllOf(HasSubstr("'0 gang'"), HasSubstr("unroll(8)"))));
  EXPECT_THAT(reasons("0 gang vector(64)", "0 gang vector(64)"), testing::IsEmpty());
}

TEST(SpeedUp, ThreeRunsOfEachGiveTheExtremesWithNinetyPercent) {
  const std::vector<Microseconds> before = {10us, 12us, 11us};
  const std::vector<Microseconds> after = {5us, 4us, 4.5us};
  const Interval interval = speed_up_interval(before, after).value();
  EXPECT_DOUBLE_EQ(interval.low, 2);
  EXPECT_DOUBLE_EQ(interval.high, 3);
  EXPECT_DOUBLE_EQ(interval.confidence, 0.9);
  EXPECT_FALSE(speed_up_interval(before, std::span(after).first(1)));
}

/// For eight runs of each, the tables of the Mann-Whitney test give U = 13, which 321 of 12,870 orders reach.
TEST(SpeedUp, MoreRunsOutweighOneThatWasDisturbed) {
  std::vector<Microseconds> after(8, 5us);
  after[3] = 50us;
  const Interval interval = speed_up_interval(std::vector<Microseconds>(8, 10us), after).value();
  EXPECT_DOUBLE_EQ(interval.low, 2);
  EXPECT_DOUBLE_EQ(interval.confidence, 1 - 2 * 321.0 / 12870);
}

}  // namespace
}  // namespace acctune::report
