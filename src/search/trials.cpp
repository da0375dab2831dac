#include "search/trials.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "search/neighbours.h"
#include "support/error.h"

namespace acctune::search {
namespace {

using database::Verdict;

constexpr size_t kMostRecalledWinners = 4;
/// Of this many proposals, one is for the best standard schedule, and one is a neighbour of the fastest few.
constexpr size_t kTurns = 4;
constexpr size_t kRefinedLeaders = 3;
constexpr size_t kTrialsBeforeRefining = 16;
/// Less than this is as likely luck as a gain, and does not keep the search going.
constexpr double kNoticeableGain = 0.005;
/// The standard schedules are few, and their turns would soon come to those predicted this many times slower than
/// the baseline.
constexpr double kHopeless = 8;
constexpr double kTrivialBulk = 16;

/// How many copies of its innermost statements the schedule asks the compiler for, at most.
double bulk_of(const ir::Schedule& schedule) {
  double copies = 1;
  for (const ir::Nest& nest : schedule.nests) {
    for (const ir::Axis& axis : nest.axes) copies *= axis.work * std::max(axis.unroll, 1);
  }
  return copies;
}

}  // namespace

Trials::Trials(const Workshop& workshop, const Problem& problem, size_t pool_size)
    : workshop_(workshop),
      problem_(problem),
      pool_(schedule_space(problem.situation(), pool_size, workshop.settings.seed)),
      strategy_(make_strategy(workshop.settings.strategy, pool_, workshop.settings.seed)),
      random_(workshop.settings.seed) {
  for (const Candidate& candidate : pool_) {
    entries_.push_back({candidate.schedule, ir::to_string(candidate.schedule), candidate.is_standard});
    by_text_.emplace(entries_.back().text, entries_.size() - 1);
  }
  entries_.at(0).is_standard = true;  // The source says it already, whether it can be edited or not.
  recall_trials();
  recall_findings();
  recall_winners();
}

std::optional<size_t> Trials::find_or_add(const std::string& text) {
  if (const auto known = by_text_.find(text); known != by_text_.end()) return known->second;
  ir::Schedule schedule;
  try {
    schedule = ir::parse_schedule(text);
  } catch (const UserError&) {
    return std::nullopt;  // A later release wrote it.
  }
  if (codegen::why_illegal(problem_.situation(), schedule)) return std::nullopt;
  entries_.push_back({schedule, text, directives_for(schedule).has_value()});
  return by_text_[text] = entries_.size() - 1;
}

void Trials::recall_trials() {
  for (database::Trial& trial : workshop_.database.trials(problem_.key())) {
    if (trial.release != workshop_.release) continue;
    const std::optional<size_t> entry = find_or_add(trial.schedule);
    if (entry.value_or(0) != 0) take_in(*entry, std::move(trial));
  }
  earlier_count_ = last_gain_ = last_standard_gain_ = count_;
}

void Trials::recall_winners() {
  const database::Key& key = problem_.key();
  std::vector<database::Winner> winners = workshop_.database.winners();
  std::erase_if(winners, [&](const database::Winner& winner) {
    return winner.key.region != key.region ||
           (winner.key.device.architecture == "cpu") != (key.device.architecture == "cpu");
  });
  std::ranges::sort(winners, {}, [&](const database::Winner& winner) {
    return std::pair(winner.key.device != key.device, database::distance(winner.key.shape, key.shape));
  });
  winners.resize(std::min(winners.size(), kMostRecalledWinners));
  for (const database::Winner& winner : winners) {
    add_warm_start(winner.schedule);
    add_warm_start(winner.standard_schedule);
  }
}

/// Trying all the finalists of the kernel's first size is what lets compromise() weigh them.
void Trials::recall_findings() {
  bool is_first = true;
  for (const Finding& finding : workshop_.findings) {
    if (finding.key.region != problem_.key().region) continue;
    add_warm_start(finding.best.schedule);
    if (!std::exchange(is_first, false)) continue;
    for (const Choice& finalist : finding.finalists) add_warm_start(finalist.schedule);
  }
}

std::optional<size_t> Trials::claim(const std::string& text) {
  const size_t entry = find_or_add(text).value_or(0);
  if (entry == 0 || entries_[entry].trial || std::exchange(entries_[entry].is_claimed, true)) return std::nullopt;
  return entry;
}

void Trials::add_warm_start(const std::string& text) {
  if (const auto entry = claim(text)) warm_starts_.push_back(*entry);
}

std::optional<size_t> Trials::choose_from_pool(bool standard_only) {
  return strategy_->propose([&](size_t candidate) {
    const Entry& known = entries_[candidate];
    if (!known.trial && (known.is_claimed || bulk_of(known.schedule) >= bulk_limit_)) return false;
    return !standard_only ||
           (known.is_standard && pool_[candidate].predicted_cost < kHopeless * pool_[0].predicted_cost);
  });
}

/// The pool is only a sample of the space, so the best that it holds is seldom the best nearby.
std::optional<size_t> Trials::choose_neighbour() {
  if (workshop_.settings.strategy != "gaussian-process") return std::nullopt;
  const std::vector<size_t> best = ranking();
  for (const size_t centre : std::span(best).first(std::min(best.size(), kRefinedLeaders))) {
    if (!refined_.contains(centre)) {
      std::ranges::shuffle(refined_[centre] = neighbours_of(entries_[centre].schedule), random_);
    }
    for (std::vector<ir::Schedule>& untried = refined_[centre]; !untried.empty();) {
      const std::string text = ir::to_string(untried.back());
      const bool is_light = bulk_of(untried.back()) < bulk_limit_;
      untried.pop_back();
      if (const auto entry = is_light ? claim(text) : std::nullopt) return entry;
    }
  }
  return std::nullopt;
}

std::optional<size_t> Trials::choose() {
  if (!warm_starts_.empty()) {
    const size_t entry = warm_starts_.front();
    warm_starts_.pop_front();
    return entry;
  }
  const Settings& settings = workshop_.settings;
  if (1 + earlier_count_ + proposals_ >= settings.trials) return std::nullopt;
  if (settings.patience > 0 && count_ - last_gain_ >= settings.patience) return std::nullopt;
  std::optional<size_t> entry;
  const bool standard_gains = settings.patience == 0 || count_ - last_standard_gain_ < settings.patience / 2;
  if (proposals_ % kTurns == 0 && standard_gains) entry = choose_from_pool(true);
  if (proposals_ % kTurns == kTurns / 2 && count_ >= kTrialsBeforeRefining) entry = choose_neighbour();
  if (!entry) entry = choose_from_pool(false);
  return entry ? entry : choose_neighbour();
}

std::optional<size_t> Trials::propose() {
  const std::optional<size_t> entry = choose();
  if (!entry) return std::nullopt;
  entries_[*entry].is_claimed = true;
  ++proposals_;
  return entry;
}

void Trials::avoid_bulk_of(const std::vector<size_t>& batch) {
  // Below twice the bulk of the best, it is the kernel that is slow to compile, and not the schedule.
  double bulk = 2 * std::max(bulk_of(entries_[ranking().front()].schedule), kTrivialBulk) + 1;
  for (const size_t entry : batch) bulk = std::max(bulk, bulk_of(entries_[entry].schedule));
  bulk_limit_ = std::min(bulk_limit_, bulk);
}

std::string Trials::why_ended() const {
  const Settings& settings = workshop_.settings;
  if (1 + earlier_count_ + proposals_ >= settings.trials) return "the limit on trials was reached";
  if (settings.patience == 0 || count_ - last_gain_ < settings.patience) return "every schedule was tried";
  return fmt::format("{} trials in a row gained nothing", count_ - last_gain_);
}

void Trials::take_in(size_t entry, database::Trial trial) {
  Entry& tried = entries_[entry];
  count_ += tried.trial ? 0 : 1;
  tried.trial = std::move(trial);
  if (entry < pool_.size()) {
    strategy_->observe(entry, tried.is_verified() ? std::optional(tried.trial->time.count()) : std::nullopt);
  }
  if (!tried.is_verified()) return;
  best_ = std::min(best_, tried.trial->time);
  if (tried.is_standard) best_standard_ = std::min(best_standard_, tried.trial->time);
  if (best_standard_ < best_standard_at_last_gain_ * (1 - kNoticeableGain)) {
    best_standard_at_last_gain_ = best_standard_;
    last_gain_ = last_standard_gain_ = count_;
  }
  if (best_ < best_at_last_gain_ * (1 - kNoticeableGain)) {
    best_at_last_gain_ = best_;
    last_gain_ = count_;
  }
}

void Trials::record(size_t entry, Verdict verdict, Microseconds time, std::string detail) {
  unsaved_.push_back({entries_[entry].text, verdict, time, std::move(detail), workshop_.release});
  take_in(entry, unsaved_.back());
}

void Trials::save() {
  if (!unsaved_.empty()) workshop_.database.add_trials(problem_.key(), std::exchange(unsaved_, {}));
}

std::optional<ir::DirectiveEdits> Trials::directives_for(const ir::Schedule& schedule) {
  if (standard_.empty()) standard_ = codegen::standard_schedules(problem_.situation());
  const auto found = std::ranges::find(standard_, schedule, &codegen::StandardSchedule::schedule);
  return found == standard_.end() ? std::nullopt : std::optional(found->edits);
}

std::vector<size_t> Trials::ranking() const {
  std::vector<size_t> ranking;
  for (size_t entry = 0; entry < entries_.size(); ++entry) {
    if (entries_[entry].is_verified()) ranking.push_back(entry);
  }
  std::ranges::sort(ranking, {}, [&](size_t entry) { return entries_[entry].trial->time; });
  return ranking;
}

}  // namespace acctune::search
