#include "search/trials.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "search/neighbours.h"
#include "search/warm_starts.h"
#include "support/error.h"

namespace acctune::search {
namespace {

using database::Verdict;

/// Of this many proposals, one is for the best standard schedule, and two are neighbours of the fastest few.
constexpr size_t kTurns = 4;
/// When the standard schedules have not gained for this many trials, they get only every third of their turns.
constexpr size_t kStandardPatience = 24;
constexpr size_t kRefinedLeaders = 5;
constexpr size_t kTrialsBeforeRefining = 12;
/// After this many trials, half the neighbours are those of the best of so many other families that lag so little.
constexpr size_t kTrialsBeforeOutsiders = 40;
constexpr size_t kOutsiders = 3;
constexpr double kOutsidersLag = 1.15;
/// The standard schedules are few, and their turns would soon come to those predicted this many times slower than
/// the baseline.
constexpr double kHopeless = 8;
constexpr double kTrivialBulk = 16;
constexpr std::string_view kDuplicateOf = "the same launch as ";

double bulk_of(const ir::Schedule& schedule) {
  double copies = 1;
  for (const ir::Nest& nest : schedule.nests) {
    for (const ir::Axis& axis : nest.axes) copies *= axis.work * std::max(axis.unroll, 1);
  }
  return copies;
}

/// Nullopt if a later release wrote it, or it is a placement plan.
std::optional<ir::Schedule> stored_schedule(const std::string& text) {
  try {
    return ir::parse_schedule(text);
  } catch (const UserError&) {
    return std::nullopt;
  }
}

std::vector<Candidate> with_arithmetic(std::vector<Candidate> pool, bool fast_math) {
  pool.at(0).is_standard = true;  // The source says it already, whether it can be edited or not.
  for (Candidate& candidate : pool) candidate.schedule.fast_math = fast_math && !candidate.is_standard;
  return pool;
}

}  // namespace

Trials::Trials(const Campaign& campaign, const Problem& problem, std::vector<Candidate> pool, bool fast_math,
               std::optional<Roofline> roofline)
    : campaign_(campaign),
      problem_(problem),
      fast_math_(fast_math),
      pool_size_(pool.size()),
      strategy_(make_strategy(campaign.settings.strategy, pool, campaign.settings.seed)),
      refiner_([this](const ir::Schedule& schedule) { return predict(schedule); }, campaign.settings.seed),
      progress_(campaign.settings, roofline) {
  for (const Candidate& candidate : with_arithmetic(std::move(pool), fast_math)) enter(candidate);
  recall_trials();
  const WarmStarts starts = warm_starts_for(problem.key(), campaign);
  own_warm_starts_.assign(starts.own.begin(), starts.own.end());
  similar_warm_starts_.assign(starts.similar.begin(), starts.similar.end());
  if (!fast_math) return;
  ir::Schedule approximate = entries_[0].schedule;
  approximate.fast_math = true;
  own_warm_starts_.push_front(ir::to_string(approximate));
}

size_t Trials::enter(const Candidate& candidate) {
  entries_.push_back({candidate.schedule, ir::to_string(candidate.schedule), candidate.is_standard,
                      candidate.predicted_cost, bulk_of(candidate.schedule)});
  return by_text_[entries_.back().text] = entries_.size() - 1;
}

std::optional<size_t> Trials::entry_for(const ir::Schedule& schedule) {
  if (const auto known = by_text_.find(ir::to_string(schedule)); known != by_text_.end()) return known->second;
  if ((schedule.fast_math && !fast_math_) || codegen::why_illegal(problem_.situation(), schedule)) return std::nullopt;
  const Candidate candidate = candidate_for(schedule, directives_for(schedule).has_value(), tree_, model_);
  strategy_->add(candidate);
  return enter(candidate);
}

void Trials::recall_trials() {
  std::vector<database::Trial> trials = campaign_.database.trials(problem_.key());
  // Slowest first, they leave the search all its patience, since their true order is not known.
  std::ranges::sort(trials, std::greater(), [](const database::Trial& trial) {
    return trial.verdict == Verdict::Verified ? trial.time : Microseconds::max();
  });
  // The strategy takes in many schedules at once faster than one between each two results.
  std::vector<size_t> entries;
  for (const database::Trial& trial : trials) {
    const auto schedule = trial.release == campaign_.release ? stored_schedule(trial.schedule) : std::nullopt;
    entries.push_back(schedule ? entry_for(*schedule).value_or(0) : 0);
  }
  for (size_t index = 0; index < trials.size(); ++index) {
    if (entries[index] != 0) take_in(entries[index], std::move(trials[index]));
  }
  claimed_ += count_;
}

std::optional<size_t> Trials::claim(const ir::Schedule& schedule) {
  const size_t entry = entry_for(schedule).value_or(0);
  if (entry == 0 || entries_[entry].trial || std::exchange(entries_[entry].is_claimed, true)) return std::nullopt;
  return entry;
}

std::optional<size_t> Trials::next_warm_start(std::deque<std::string>& texts) {
  while (!texts.empty()) {
    std::optional<ir::Schedule> schedule = stored_schedule(texts.front());
    texts.pop_front();
    if (!schedule) continue;
    for (ir::Nest& nest : schedule->nests) {
      // What aligned another launch need not align this one.
      if (ir::Axis& last = nest.axes.back(); last.shift > 0) last.shift = model_.aligning_shift(last.loops.back());
    }
    schedule->fast_math = fast_math_ && !directives_for(*schedule);
    if (const auto entry = claim(*schedule)) return entry;
  }
  return std::nullopt;
}

std::vector<size_t> Trials::leaders() const {
  std::vector<size_t> fastest = ranking();
  std::erase_if(fastest, [&](size_t index) { return entries_[index].is_duplicate; });
  fastest.resize(std::min(fastest.size(), kRefinedLeaders));
  return fastest;
}

std::optional<size_t> Trials::choose_nearby() {
  std::set<size_t> nearby;
  for (const size_t leader : leaders()) {
    const auto [known, is_new] = neighbours_.try_emplace(leader);
    for (const ir::Schedule& neighbour :
         is_new ? neighbours_of(entries_[leader].schedule) : std::vector<ir::Schedule>()) {
      if (const auto entry = predict(neighbour) ? entry_for(neighbour) : std::nullopt) known->second.push_back(*entry);
    }
    nearby.insert(known->second.begin(), known->second.end());
    nearby.insert(leader);
  }
  return strategy_->propose([&](size_t entry) { return nearby.contains(entry) && is_eligible(entry); });
}

bool Trials::is_eligible(size_t entry) const {
  const Entry& known = entries_[entry];
  return known.trial || (!known.is_claimed && known.bulk < bulk_limit_);
}

std::optional<size_t> Trials::choose_from_pool(bool standard_only) {
  return strategy_->propose([&](size_t candidate) {
    const Entry& known = entries_[candidate];
    if (!is_eligible(candidate)) return false;
    return !standard_only || (known.is_standard && known.predicted_cost < kHopeless * entries_[0].predicted_cost);
  });
}

std::optional<double> Trials::predict(const ir::Schedule& schedule) const {
  if (codegen::why_illegal(problem_.situation(), schedule)) return std::nullopt;
  if (schedule.preload > 0 && model_.loads_to_gather() == 0) return std::nullopt;
  return model_.predict(schedule).count();
}

std::optional<size_t> Trials::choose_neighbour() {
  // A family that is a little behind may lead higher than the one in front.
  const bool is_outsiders_turn = count_ >= kTrialsBeforeOutsiders && proposals_ % kTurns == kTurns - 1;
  const std::optional<size_t> entry = is_outsiders_turn ? refine(next_outsider()) : std::nullopt;
  if (entry) return entry;
  return refine(leaders());
}

std::vector<size_t> Trials::next_outsider() const {
  std::vector<size_t> firsts;
  std::set<std::string> families;
  for (const size_t index : ranking()) {
    if (firsts.size() > kOutsiders || entries_[index].trial->time > kOutsidersLag * best_time(false)) break;
    if (families.insert(family_of(entries_[index].text)).second) firsts.push_back(index);
  }
  if (firsts.size() < 2) return {};
  return {firsts[1 + proposals_ / kTurns % (firsts.size() - 1)]};
}

std::optional<size_t> Trials::refine(std::span<const size_t> centres) {
  std::vector<Refiner::Leader> leaders;
  for (const size_t index : centres)
    leaders.push_back({entries_[index].schedule, entries_[index].text, entries_[index].trial->time});
  std::optional<size_t> entry;
  refiner_.propose(leaders, [&](const ir::Schedule& neighbour) {
    if (bulk_of(neighbour) < bulk_limit_) entry = claim(neighbour);
    return entry.has_value();
  });
  return entry;
}

std::optional<std::string> Trials::reason_to_stop() const {
  if (claimed_ >= campaign_.settings.trials) return "the limit on trials was reached";
  return progress_.reason_to_stop();
}

std::optional<size_t> Trials::choose() {
  if (const auto entry = next_warm_start(own_warm_starts_)) return entry;
  if (reason_to_stop()) return std::nullopt;
  const size_t patience = campaign_.settings.patience;
  const size_t idle = progress_.trials_since_standard_gain();
  const bool is_standard_turn =
      proposals_ % (idle < kStandardPatience ? kTurns : 3 * kTurns) == 0 && (patience == 0 || idle < patience / 2);
  std::optional<size_t> entry;
  if (is_standard_turn) entry = choose_from_pool(true);
  if (!entry && proposals_ % 2 == 1) entry = next_warm_start(similar_warm_starts_);
  const bool refines = proposals_ % 2 == 1 && count_ >= kTrialsBeforeRefining && makes_small_moves();
  if (!entry && refines && proposals_ % kTurns == 1) entry = choose_nearby();
  if (!entry && refines) entry = choose_neighbour();
  if (!entry) entry = choose_from_pool(false);
  return entry || !makes_small_moves() ? entry : choose_neighbour();
}

std::optional<size_t> Trials::propose() {
  const std::optional<size_t> entry = choose();
  if (!entry) return std::nullopt;
  entries_[*entry].is_claimed = true;
  ++proposals_;
  ++claimed_;
  return entry;
}

void Trials::avoid_bulk_of(const std::vector<size_t>& batch) {
  // Below twice the bulk of the best, it is the kernel that is slow to compile, and not the schedule.
  double bulk = 2 * std::max(entries_[ranking().front()].bulk, kTrivialBulk) + 1;
  for (const size_t entry : batch) bulk = std::max(bulk, entries_[entry].bulk);
  bulk_limit_ = std::min(bulk_limit_, bulk);
}

void Trials::take_in(size_t entry, database::Trial trial) {
  Entry& tried = entries_[entry];
  tried.is_duplicate = trial.detail.starts_with(kDuplicateOf);
  if (!tried.trial && !tried.is_duplicate) {
    ++count_;
    progress_.add_trial();
  }
  tried.trial = std::move(trial);
  const auto time = tried.is_verified() ? std::optional(tried.trial->time) : std::nullopt;
  strategy_->observe(entry, time ? std::optional(time->count()) : std::nullopt);
  refiner_.observe(tried.text, time);
  if (time && (!tried.is_duplicate || (tried.is_standard && *time < best_time(true))))
    progress_.add_time(*time, tried.is_standard);
}

void Trials::record(size_t entry, Verdict verdict, Microseconds time, std::string detail) {
  unsaved_.push_back({entries_[entry].text, verdict, time, std::move(detail), campaign_.release});
  take_in(entry, unsaved_.back());
  while (const auto waiting = waiting_duplicates_.extract(entry)) record_duplicate(waiting.mapped(), entry);
}

void Trials::record_duplicate(size_t entry, size_t twin) {
  const Entry& original = entries_[twin];
  if (!original.trial) {
    waiting_duplicates_.emplace(twin, entry);
    return;
  }
  --claimed_;
  record(entry, original.trial->verdict, original.trial->time, fmt::format("{}'{}'", kDuplicateOf, original.text));
}

void Trials::save() {
  if (!unsaved_.empty()) campaign_.database.add_trials(problem_.key(), std::exchange(unsaved_, {}));
}

std::optional<ir::DirectiveEdits> Trials::directives_for(const ir::Schedule& schedule) {
  if (standard_.empty()) standard_ = codegen::standard_schedules(problem_.situation());
  const auto found = std::ranges::find(standard_, schedule, &codegen::StandardSchedule::schedule);
  return found == standard_.end() ? std::nullopt : std::optional(found->edits);
}

std::vector<size_t> Trials::ranking() const {
  std::vector<std::tuple<Microseconds, bool, size_t>> order;
  for (size_t index = 0; const Entry& entry : entries_) {
    if (entry.is_verified()) order.emplace_back(entry.trial->time, entry.is_duplicate, index);
    ++index;
  }
  std::ranges::sort(order);
  std::vector<size_t> ranking(order.size());
  std::ranges::transform(order, ranking.begin(), [](const auto& place) { return std::get<size_t>(place); });
  return ranking;
}

}  // namespace acctune::search
