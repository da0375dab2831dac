#include "search/warm_starts.h"

#include <algorithm>
#include <utility>

namespace acctune::search {
namespace {

constexpr size_t kMostOwnWinners = 4;
constexpr size_t kMostSimilarWinners = 6;
/// Of trip counts, for each loop.
constexpr double kSimilarDoublings = 2;

/// Trying the standard finalists of the kernel's first size is what lets compromise() weigh them.
std::vector<std::string> first_finalists(const database::Key& key, const std::vector<Finding>& findings) {
  std::vector<std::string> schedules;
  const auto first = std::ranges::find(findings, key.region, [](const Finding& finding) { return finding.key.region; });
  if (first == findings.end()) return schedules;
  for (const Choice& finalist : first->finalists) {
    if (finalist.edits) schedules.push_back(finalist.schedule);
  }
  return schedules;
}

/// This run's and the database's, on this kind of device: this device's first, and then by nearness of shape.
std::vector<database::Winner> winners_near(const database::Key& key, const Campaign& campaign) {
  std::vector<database::Winner> winners;
  winners.reserve(campaign.findings.size() + campaign.winners.size());
  for (const Finding& finding : campaign.findings) winners.push_back(winner_of(finding, finding.best));
  std::ranges::copy_if(campaign.winners, std::back_inserter(winners), [&](const database::Winner& winner) {
    return (winner.key.device.architecture == "cpu") == (key.device.architecture == "cpu");
  });
  std::ranges::sort(winners, {}, [&](const database::Winner& winner) {
    return std::tuple(winner.key.device != key.device, database::distance(winner.key.shape, key.shape),
                      -winner.tuned_at);
  });
  return winners;
}

}  // namespace

WarmStarts warm_starts_for(const database::Key& key, const Campaign& campaign) {
  WarmStarts starts;
  size_t own_winners = 0;
  for (const database::Winner& winner :
       campaign.settings.warm_start ? winners_near(key, campaign) : std::vector<database::Winner>()) {
    const bool is_similar = !key.shape.empty() && database::distance(winner.key.shape, key.shape) <=
                                                      kSimilarDoublings * static_cast<double>(key.shape.size());
    if (winner.key.region == key.region) {
      if (own_winners++ < kMostOwnWinners)
        starts.own.insert(starts.own.end(), {winner.schedule, winner.standard_schedule});
    } else if (is_similar && winner.time < winner.untuned_time && starts.similar.size() < kMostSimilarWinners &&
               std::ranges::count(starts.similar, winner.schedule) == 0) {
      starts.similar.push_back(winner.schedule);
    }
  }
  std::ranges::copy(first_finalists(key, campaign.findings), std::back_inserter(starts.own));
  return starts;
}

}  // namespace acctune::search
