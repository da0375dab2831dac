#include "search/refiner.h"

#include <cmath>
#include <set>

#include <gmock/gmock.h>

namespace acctune::search {
namespace {

/// Only the inner loop's work matters, and 16 is best.
Microseconds time_of(const ir::Schedule& schedule) {
  return Microseconds(100 + 10 * std::abs(std::log2(schedule.nests[0].axes[1].work / 16.0)));
}

TEST(Refiner, FollowsAMoveThatGained) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Refiner refiner([](const ir::Schedule&) { return 1.0; }, seed);
    ir::Schedule best = ir::parse_schedule("0 gang worker(4) work(2), 1 gang vector(64)");
    std::set<std::string> tried;
    size_t first_gain = 0;
    while (best.nests[0].axes[1].work != 16) {
      const std::string text = ir::to_string(best);
      const auto next =
          refiner.propose(std::array{Refiner::Leader{best, text, time_of(best)}},
                          [&](const ir::Schedule& offered) { return tried.insert(ir::to_string(offered)).second; });
      ASSERT_TRUE(next);
      refiner.observe(ir::to_string(*next), time_of(*next));
      if (time_of(*next) >= time_of(best)) continue;
      best = *next;
      if (first_gain == 0) first_gain = tried.size();
    }
    // A move that trades a factor runs out, and another has to be found. Each step would else cost half of 20 moves.
    EXPECT_LE(tried.size() - first_gain, 16) << seed;
  }
}

TEST(Refiner, AFamilyIsBlindToSizes) {
  const std::string family = family_of("0 gang, 1 gang vector(32) work(4) width(2); fold");
  EXPECT_EQ(family_of("0 gang worker(4), 1 vector(64) work(8) width(4); gangs(9); resident(2)"), family);
  EXPECT_NE(family_of("0 gang, 1 gang vector(32) work(4); fold"), family);
  EXPECT_NE(family_of("1 gang, 0 gang vector(32) work(4) width(2); fold"), family);
}

TEST(Refiner, OffersNoIllegalSchedule) {
  Refiner refiner([](const ir::Schedule& schedule) { return schedule.folds ? std::optional(1.0) : std::nullopt; }, 1);
  const std::string text = "0 gang vector(64); fold";
  const ir::Schedule centre = ir::parse_schedule(text);
  size_t offers = 0;
  refiner.propose(std::array{Refiner::Leader{centre, text, Microseconds(1)}}, [&](const ir::Schedule& offered) {
    EXPECT_TRUE(offered.folds);
    ++offers;
    return false;
  });
  EXPECT_GE(offers, 3);
}

}  // namespace
}  // namespace acctune::search
