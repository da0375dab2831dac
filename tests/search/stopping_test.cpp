#include "search/stopping.h"

#include <gmock/gmock.h>

namespace acctune::search {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Optional;

constexpr DeviceLimits kLimits{
    .copied_bytes = 2e6, .read_bytes = 4e6, .single_operations = 8e6, .double_operations = 4e6, .launch = 2us};
constexpr Bytes kCache{10'000'000};

/// The number of trials after which it stops, with each new one `step` slower than the last.
size_t trials_until_stop(Progress& progress, Microseconds best, Microseconds step) {
  size_t trials = 0;
  for (; !progress.reason_to_stop() && trials < 1000; ++trials) {
    progress.add_trial();
    progress.add_time(best + step * trials, false);
  }
  return trials;
}

TEST(Roofline, TheFloorIsTheLaunchAndTheSlowerOfMemoryAndArithmetic) {
  const Roofline streaming({.read = 3e8, .written = 1e8, .single_operations = 8e7}, kLimits, kCache);
  EXPECT_DOUBLE_EQ(streaming.floor().count(), 2 + 100 + 50);
  EXPECT_EQ(streaming.bound(), "memory");
  const Roofline computing({.read = 4e6, .single_operations = 8e7, .double_operations = 8e7}, kLimits, kCache);
  EXPECT_DOUBLE_EQ(computing.floor().count(), 2 + 10 + 20);
  EXPECT_EQ(computing.bound(), "compute");
  EXPECT_EQ(Roofline({.read = 100}, kLimits, kCache).bound(), "launch");
}

TEST(Roofline, OnlyACertainFloorCanBeReached) {
  const Roofline streaming({.read = 4e8}, kLimits, kCache);
  EXPECT_TRUE(streaming.is_reached_by(103us, 0.98));
  EXPECT_FALSE(streaming.is_reached_by(106us, 0.98));
  EXPECT_FALSE(streaming.is_reached_by(80us, 0.98)) << "the time refutes the floor";
  EXPECT_FALSE(Roofline({.read = 4e8, .is_estimate = true}, kLimits, kCache).is_reached_by(103us, 0.98));
  const Roofline cached({.read = 8e6}, kLimits, kCache);
  EXPECT_FALSE(cached.is_reached_by(cached.floor(), 0.98));
  EXPECT_TRUE(cached.is_reached_by(kLimits.launch, 0.98));
}

TEST(Stopping, ComesSoonerAtTheRooflineAndOnAPlateau) {
  const Settings settings{.patience = 400, .near_roofline = 0.98};
  const Roofline roofline({.read = 4e8}, kLimits, kCache);
  Progress at_roof(settings, roofline);
  EXPECT_EQ(trials_until_stop(at_roof, 103us, 1us), 33);
  EXPECT_THAT(at_roof.reason_to_stop(), Optional(HasSubstr("roofline")));
  Progress on_plateau(settings, roofline);
  EXPECT_EQ(trials_until_stop(on_plateau, 200us, 0.01us), 201);
  EXPECT_THAT(on_plateau.reason_to_stop(), Optional(HasSubstr("converged")));
  Progress on_peak(settings, roofline);
  EXPECT_EQ(trials_until_stop(on_peak, 200us, 1us), 401);
  Progress gaining(settings, roofline);
  EXPECT_EQ(trials_until_stop(gaining, 2000us, -1us), 1000);
  Progress tireless({.patience = 0, .near_roofline = 0.98}, roofline);
  EXPECT_EQ(trials_until_stop(tireless, 103us, 0us), 1000);
}

}  // namespace
}  // namespace acctune::search
