#include "search/strategy/strategy.h"

#include <cmath>
#include <set>

#include <gmock/gmock.h>

#include "search/statistics.h"

namespace acctune::search {
namespace {

constexpr auto kAny = [](size_t) { return true; };

std::vector<Candidate> grid(int side) {
  std::vector<Candidate> pool;
  const double last = side - 1;
  for (int point = 0; point < side * side * side; ++point) {
    const std::array place = {point % side, point / side % side, point / side / side};
    pool.push_back({.features = {place[0] / last, place[1] / last, place[2] / last}});
  }
  return pool;
}

/// A bowl whose least value is about 1, beside a cliff of failures.
std::optional<double> time_of(const Candidate& candidate) {
  const std::vector<double>& at = candidate.features;
  if (at[0] + at[1] > 1.6) return std::nullopt;
  return std::exp(6 * std::pow(at[0] - 0.7, 2) + 9 * std::pow(at[1] - 0.3, 2) + 4 * std::pow(at[2] - 0.9, 2));
}

/// The median over some seeds, proposing four at a time as a live search does.
double best_found(std::string_view name, const std::vector<Candidate>& pool, int trials) {
  std::vector<double> bests;
  for (int seed = 1; seed <= 5; ++seed) {
    const auto strategy = make_strategy(name, pool, seed);
    double best = std::numeric_limits<double>::infinity();
    for (int tried = 0; tried < trials; tried += 4) {
      std::array<size_t, 4> batch{};
      for (size_t& candidate : batch) candidate = strategy->propose(kAny).value();
      for (const size_t candidate : batch) {
        strategy->observe(candidate, time_of(pool[candidate]));
        best = std::min(best, time_of(pool[candidate]).value_or(best));
      }
    }
    bests.push_back(best);
  }
  return median(bests);
}

TEST(Strategy, EachProposesEveryEligibleCandidateOnce) {
  const std::vector<Candidate> pool = grid(3);
  for (const std::string_view name : strategy_names()) {
    const auto strategy = make_strategy(name, pool, 1);
    strategy->observe(4, 2.0);
    std::multiset<size_t> proposed;
    while (const auto candidate = strategy->propose([](size_t index) { return index % 4 == 0; })) {
      proposed.insert(*candidate);
      strategy->observe(*candidate, time_of(pool[*candidate]));
    }
    EXPECT_THAT(proposed, testing::ElementsAre(0, 8, 12, 16, 20, 24)) << name;
  }
}

TEST(Strategy, AModelThatForgetsSamplesRepeatsNoneAndStillFindsTheBest) {
  const std::vector<Candidate> pool = grid(9);
  const auto strategy = make_strategy("gaussian-process", pool, 1);
  const auto is_good = [&](size_t index) { return time_of(pool[index]).value_or(99) < 1.2; };
  std::set<size_t> seen;
  for (size_t index = 0; seen.size() < 600; ++index) {
    if (!is_good(index) && seen.insert(index).second) strategy->observe(index, time_of(pool[index]));
  }
  EXPECT_TRUE(
      is_good(strategy->propose([&](size_t index) { return !seen.contains(index) || index % 2 == 0; }).value()));
  while (const auto candidate = strategy->propose(kAny)) EXPECT_TRUE(seen.insert(*candidate).second);
  EXPECT_EQ(seen.size(), pool.size() - 1);
}

TEST(Strategy, CandidatesThatJoinLaterAreJudgedLikeTheOthers) {
  const std::vector<Candidate> all = grid(6);
  constexpr size_t kFirst = 190;  // These span the range of every feature.
  const auto whole = make_strategy("gaussian-process", all, 1);
  const auto grown = make_strategy("gaussian-process", std::span(all).first(kFirst), 1);
  const auto expect_same_choices = [&](const Strategy::Filter& eligible) {
    for (int trial = 0; trial < 12; ++trial) {
      const size_t choice = whole->propose(eligible).value();
      ASSERT_EQ(grown->propose(eligible), choice);
      for (Strategy* strategy : {whole.get(), grown.get()}) strategy->observe(choice, time_of(all[choice]));
    }
  };
  expect_same_choices([](size_t index) { return index < kFirst; });
  for (const Candidate& candidate : std::span(all).subspan(kFirst)) grown->add(candidate);
  expect_same_choices([](size_t index) { return index >= kFirst; });
}

TEST(Strategy, TheSeedDecidesTheOrder) {
  const std::vector<Candidate> pool = grid(8);
  for (const std::string_view name : {"random", "gaussian-process"}) {
    EXPECT_EQ(make_strategy(name, pool, 1)->propose(kAny), make_strategy(name, pool, 1)->propose(kAny));
    EXPECT_NE(make_strategy(name, pool, 1)->propose(kAny), make_strategy(name, pool, 2)->propose(kAny));
  }
}

TEST(Strategy, TheModelFindsWhatChanceDoesNot) {
  const std::vector<Candidate> pool = grid(11);
  EXPECT_LT(best_found("gaussian-process", pool, 40), 1.01);
  EXPECT_GT(best_found("random", pool, 40), 1.05);
}

TEST(Strategy, ThePredictedCostOrdersTheFirstTrials) {
  std::vector<Candidate> pool = grid(11);
  for (Candidate& candidate : pool) candidate.predicted_cost = time_of(candidate).value_or(50);
  EXPECT_LT(best_found("gaussian-process", pool, 4), 1.01);
}

TEST(Strategy, AMisleadingPredictionIsOverruled) {
  std::vector<Candidate> pool = grid(11);
  for (Candidate& candidate : pool) candidate.predicted_cost = 1 / time_of(candidate).value_or(0.1);
  EXPECT_LT(best_found("gaussian-process", pool, 60), 1.05);
}

}  // namespace
}  // namespace acctune::search
