#include "search/neighbours.h"

#include <gmock/gmock.h>

namespace acctune::search {
namespace {

std::vector<std::string> neighbours(std::string_view text) {
  std::vector<std::string> texts;
  for (const ir::Schedule& schedule : neighbours_of(ir::parse_schedule(text))) texts.push_back(to_string(schedule));
  return texts;
}

TEST(Neighbours, DoubleHalveAndTrade) {
  EXPECT_THAT(
      neighbours("0 gang vector(64); 1 unroll(32); gangs(8)"),
      testing::UnorderedElementsAre(
          "0 gang vector(128); 1 unroll(32); gangs(4)", "0 gang vector(32); 1 unroll(32); gangs(16)",
          "0 gang vector(64) work(2); 1 unroll(32); gangs(8)", "0 gang vector(32) work(2); 1 unroll(32); gangs(16)",
          "0 gang vector(64); 1 unroll(16); gangs(8)", "0 gang vector(64); 1 unroll(32); gangs(16)",
          "0 gang vector(64); 1 unroll(32); gangs(4)", "0 gang vector(64); 1 unroll(32)",
          "0 gang vector(64); 1 unroll(32); gangs(8); fold", "0 gang vector(64); 1 unroll(32); gangs(8); resident(16)",
          "0 gang vector(64); 1 unroll(32); gangs(8); preload(32)"));
  EXPECT_THAT(neighbours("0 gang worker(4) work(2), 1 gang vector(32)"),
              testing::IsSupersetOf(
                  {"0 gang worker(2) work(2), 1 gang vector(64)", "0 gang worker(4), 1 gang vector(32) work(2)"}));
  EXPECT_THAT(neighbours("0 gang vector(32) work(4) width(4)"),
              testing::Contains("0 gang vector(64) work(2) width(2)"));
  EXPECT_THAT(neighbours("seq"), testing::UnorderedElementsAre("fold", "resident(16)", "preload(32)"));
  EXPECT_THAT(neighbours("preload(8)"), testing::IsSupersetOf({"preload(16)", "preload(4)", "seq"}));
}

TEST(Neighbours, KeepWholeWavesOfGangs) {
  EXPECT_THAT(neighbours("0 gang vector(256); gangs(40); resident(4)"),
              testing::IsSupersetOf({"0 gang vector(512); gangs(20); resident(2)",
                                     "0 gang vector(256); gangs(30); resident(3)", "0 gang vector(256); gangs(40)"}));
}

}  // namespace
}  // namespace acctune::search
