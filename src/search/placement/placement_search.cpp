#include "search/placement/placement_search.h"

#include <algorithm>
#include <ctime>
#include <set>

#include <fmt/core.h>

#include "analysis/host_flow/scope_plan.h"
#include "analysis/host_flow/scopes.h"
#include "database/database.h"
#include "search/agreement.h"
#include "search/statistics.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMostRounds = 5;
constexpr size_t kRunsToLearnNoise = 3;
/// After the first round, only the plans within this factor of the fastest go on.
constexpr double kContention = 1.5;
/// A plan with more moves has to be this much faster than one with fewer.
constexpr double kWorthOfAMove = 1.02;
/// About what the host waits for a launch, beyond the kernel's own time.
constexpr Microseconds kLaunchLatency = 9us;
constexpr std::int64_t kFewestQueuedLaunches = 50;
/// When time is short, only the boldest plan is tried for a gain below the first, and none below the second.
constexpr double kSmallGain = 0.15;
constexpr double kGainInNoise = 0.03;

std::vector<ir::host::Summary> summaries_of(const runtime::Profile& profile) {
  std::vector<ir::host::Summary> summaries;
  summaries.reserve(profile.host_summaries.size());
  for (const std::string& bytes : profile.host_summaries) summaries.push_back(ir::host::deserialise(bytes));
  return summaries;
}

std::vector<std::string> source_names(const analysis::HostAnalysis& analysis) {
  std::vector<std::string> names;
  for (const ir::host::Summary& unit : analysis.program.units())
    for (const ir::SourceFile& file : unit.files) names.push_back(std::filesystem::path(file.path).filename());
  return names;
}

/// Proofs over a program with thousands of calls would take minutes. They begin at its outermost scopes.
analysis::HasTime time_of(Microseconds share) {
  constexpr Microseconds kLeast = 1s;
  return [deadline = Deadline(std::max(share, kLeast))] { return !deadline.has_passed(); };
}

Microseconds fastest(const std::vector<Microseconds>& times) {
  return times.empty() ? Microseconds::max() : std::ranges::min(times);
}

class Searcher {
 public:
  Searcher(Runner& runner, const Version& untuned, const Survey& survey, const Settings& settings,
           std::filesystem::path scratch, Listener& listener)
      : runner_(runner),
        untuned_(untuned),
        survey_(survey),
        settings_(settings),
        scratch_(std::move(scratch)),
        listener_(listener) {
    for (const ProgramRun& run : survey.runs) expected_.add(run.outcome);
  }

  PlacementSearch search(const Deadline& deadline) && {
    propose(deadline);
    std::vector<size_t> contenders = worth_measuring(deadline);
    if (!contenders.empty()) listener_.announce("Measuring data placements");
    for (size_t round = 0;
         round < kMostRounds && !contenders.empty() && (round == 0 || !is_decided(contenders, deadline)); ++round) {
      if (round == 0 || fastest(untuned_times_) < kContention * fastest_of(contenders)) run_untuned();
      std::erase_if(contenders, [&](size_t index) {
        return (round == 0 && deadline.has_passed() && can_be_spared(index)) || !measure(index);
      });
      const Microseconds best = fastest_of(contenders);
      std::erase_if(contenders,
                    [&](size_t index) { return fastest(result_.candidates[index].times) > kContention * best; });
    }
    choose(contenders);
    explain();
    return std::move(result_);
  }

 private:
  void propose(const Deadline& deadline) {
    std::vector<std::string> hashes;
    for (const ir::host::Summary& unit : analysis_.program.units()) {
      hashes.push_back(ir::host::structural_hash(unit));
      result_.files.insert(result_.files.end(), unit.files.begin(), unit.files.end());
    }
    result_.original = {.key = {analysis::placement_key(hashes), survey_.profile().device.key},
                        .place = survey_.profile().groups.front().file,
                        .tuned_at = std::time(nullptr)};
    const std::vector<analysis::Placement> placements =
        analysis::propose_placements(analysis_, time_of(deadline.left() / 4));
    const analysis::HasTime has_time = time_of(deadline.left() / 4);
    for (const analysis::Placement& placement : placements) {
      PlacementCandidate& candidate = result_.candidates.emplace_back(
          placement, result_.original, analysis::place_in_source(analysis_, placement, has_time).edits);
      candidate.record.schedule = to_string(placement);
      listener_.log(fmt::format("placement \"{}\": {}", candidate.record.schedule, describe(analysis_, placement)));
    }
  }

  /// Indices of the candidates that could differ from the others on this device, the boldest first.
  std::vector<size_t> worth_measuring(const Deadline& deadline) const {
    const runtime::Profile& profile = survey_.profile();
    const bool has_queues = profile.device.kind == runtime::DeviceKind::Nvidia;
    Microseconds avoidable{};
    for (const runtime::TransferSite& site : profile.transfers) avoidable += site.time;
    for (const runtime::LaunchGroup& group : profile.groups)
      avoidable += has_queues ? kLaunchLatency * group.launches : 0us;
    std::vector<size_t> chosen;
    std::set<std::string> seen;
    for (size_t index = 0; index < result_.candidates.size() && avoidable > profile.times.active * settings_.least_gain;
         ++index) {
      analysis::Placement placement = result_.candidates[index].placement;
      if (!has_queues) placement.queues = placement.replays = false;
      if (seen.insert(to_string(placement)).second) chosen.push_back(index);
    }
    std::ranges::sort(chosen, std::greater(),
                      [&](size_t index) { return std::pair(moves_of(index), result_.candidates.size() - index); });
    if (survey_.run_time * (chosen.size() + 1) < deadline.left() || likely_gain() > kSmallGain) return chosen;
    // The search has better use for the time.
    const bool affords_one = 2 * survey_.run_time < deadline.left() && likely_gain() > kGainInNoise;
    // So small a gain is mostly waits for long kernels. Queueing alone saves those, while a scalar that stays on the
    // device costs two copies each time that the host tests it.
    const auto plain = std::ranges::find_if(chosen, [&](size_t index) { return only_queues(index); });
    if (plain != chosen.end()) chosen.front() = *plain;
    chosen.resize(std::min<size_t>(chosen.size(), affords_one ? 1 : 0));
    return chosen;
  }

  /// The share of the time that goes to copies that are made again, and to waiting for launches.
  double likely_gain() const {
    const runtime::Profile& profile = survey_.profile();
    Microseconds time{};
    std::set<std::pair<std::string, runtime::Direction>> copied;
    for (const runtime::TransferSite& site : profile.transfers) {
      const bool is_first = copied.emplace(site.name, site.direction).second;
      time += site.time * (is_first ? 1 - 1 / static_cast<double>(site.count) : 1);
    }
    for (const runtime::LaunchGroup& group : profile.groups)
      time += profile.device.kind == runtime::DeviceKind::Nvidia ? kLaunchLatency * group.launches : 0us;
    return time / profile.times.active;
  }

  int moves_of(size_t index) const {
    const analysis::Placement& placement = result_.candidates[index].placement;
    return static_cast<int>(std::ranges::count(
        std::array{placement.offloads, placement.keeps_scalars, placement.queues, placement.replays}, true));
  }

  bool only_queues(size_t index) const { return result_.candidates[index].placement.queues && moves_of(index) == 1; }

  Microseconds fastest_of(std::span<const size_t> contenders) const {
    Microseconds best = Microseconds::max();
    for (const size_t index : contenders) best = std::min(best, fastest(result_.candidates[index].times));
    return best;
  }

  bool is_decided(std::span<const size_t> contenders, const Deadline& deadline) const {
    const bool has_won = contenders.size() == 1 && fastest(untuned_times_) > kContention * fastest_of(contenders);
    return has_won || deadline.left() < result_.run_time * (contenders.size() + 1);
  }

  /// When time has run out, the boldest plan is still tried, and if that gains nothing, the two plainest.
  bool can_be_spared(size_t index) const {
    const auto was_run = [](const PlacementCandidate& plan) { return !plan.times.empty(); };
    const auto gains = [&](const PlacementCandidate& plan) { return was_run(plan) && is_a_gain(plan); };
    return has_timed_out_ || std::ranges::any_of(result_.candidates, gains) ||
           (index > 1 && std::ranges::any_of(result_.candidates, was_run));
  }

  void run_untuned() {
    const ProgramRun run = runner_.run(untuned_, {});
    expected_.add(run.outcome);
    if (!run.profile) throw UserError("the untuned program failed with " + describe_failure(run.outcome));
    untuned_times_.push_back(run.profile->times.active);
    untuned_wall_ = std::max(untuned_wall_, run.wall);
  }

  /// False if the plan is out.
  bool measure(size_t index) {
    PlacementCandidate& candidate = result_.candidates[index];
    const Version version{fmt::format("with the placement \"{}\"", candidate.record.schedule), untuned_.executable,
                          scratch_ / fmt::format("placement-{}.db", index)};
    if (candidate.times.empty()) database::write_winners(version.database, {&candidate.record, 1});
    const ProgramRun run = runner_.run(version, {}, 20s + 3 * untuned_wall_);
    if (run.outcome.timed_out) {
      // Its kin would most likely take as long.
      has_timed_out_ = true;
      result_.notes.push_back(
          fmt::format("The placement \"{}\" was dropped: it was far slower", candidate.record.schedule));
      return false;
    }
    std::optional<std::string> difference =
        run.profile ? expected_.judge(run.outcome).difference : "it failed with " + describe_failure(run.outcome);
    while (difference && run.profile && expected_.runs() < kRunsToLearnNoise) {
      run_untuned();
      difference = expected_.judge(run.outcome).difference;
    }
    if (difference) {
      result_.notes.push_back(
          fmt::format("The placement \"{}\" was dropped: {}", candidate.record.schedule, *difference));
      return false;
    }
    if (run.profile->times.active < fastest_of(std::array{index})) result_.run_time = run.wall - run.profile->times.jit;
    candidate.times.push_back(run.profile->times.active);
    candidate.transferred = run.profile->transferred;
    return true;
  }

  bool is_a_gain(const PlacementCandidate& plan) const {
    const Bytes before = survey_.profile().transferred;
    const Microseconds untuned = fastest(untuned_times_);
    // Bytes are counted and not timed, so a deep cut in them is a gain even where the clock is too noisy to show it.
    // Confirmation still drops a plan that is slower in every run. One that offloads also has new work to pay for.
    if (2 * plan.transferred.count() < before.count())
      return !plan.placement.offloads ||
             fastest(plan.times) <= std::ranges::max(untuned_times_) * (1 + settings_.allowed_slowdown);
    std::int64_t launches = 0;
    for (const runtime::LaunchGroup& group : survey_.profile().groups) launches += group.launches;
    const bool has_cause = plan.transferred < before || (plan.placement.queues && launches >= kFewestQueuedLaunches);
    return has_cause && median(plan.times) * (kWorthOfAMove + settings_.least_gain) <= untuned;
  }

  void choose(std::span<const size_t> contenders) {
    const Microseconds best = fastest_of(contenders);
    for (const size_t index : contenders)
      if (fastest(result_.candidates[index].times) <= best * kWorthOfAMove) result_.winner = index;
    if (!result_.winner) return;
    PlacementCandidate& winner = result_.candidates[*result_.winner];
    winner.record.time = fastest(winner.times);
    winner.record.untuned_time = fastest(untuned_times_);
    if (is_a_gain(winner)) {
      result_.description = describe(analysis_, winner.placement);
    } else {
      result_.winner.reset();
    }
  }

  void explain() {
    const std::optional<size_t> shown =
        result_.candidates.empty() ? std::nullopt : std::optional(result_.winner.value_or(0));
    const analysis::Placement placement = shown ? result_.candidates[*shown].placement : analysis::Placement();
    analysis::SourcePlacement source = analysis::place_in_source(analysis_, placement, time_of({}));
    result_.refusals = std::move(source.refusals);
    std::set<std::string> remarks;
    for (const analysis::Obstacle& remark : source.remarks)
      remarks.insert(
          fmt::format("{}:{}: in the patch, {}", remark.position.file.path(), remark.position.line, remark.reason));
    if (result_.winner) result_.notes.insert(result_.notes.end(), remarks.begin(), remarks.end());
    const std::vector<analysis::Scope> scopes = analysis::candidate_scopes(analysis_);
    const analysis::HasTime has_time = time_of({});
    for (const size_t index : placement.scopes) {
      if (!has_time()) break;
      const analysis::ScopePlan plan = plan_scope(analysis_, scopes[index], placement).value();
      result_.interruptions.insert(result_.interruptions.end(), plan.interruptions.begin(), plan.interruptions.end());
    }
  }

  Runner& runner_;
  const Version& untuned_;
  const Survey& survey_;
  const Settings& settings_;
  std::filesystem::path scratch_;
  Listener& listener_;
  analysis::HostAnalysis analysis_{summaries_of(survey_.profile())};
  ExpectedOutcome expected_{settings_.output_tolerance, source_names(analysis_)};
  std::vector<Microseconds> untuned_times_;
  Microseconds untuned_wall_{};
  bool has_timed_out_ = false;
  PlacementSearch result_;
};

}  // namespace

PlacementSearch search_placements(Runner& runner, const Version& untuned, const Survey& survey,
                                  const Settings& settings, const std::filesystem::path& scratch,
                                  const Deadline& deadline, Listener& listener) {
  return Searcher(runner, untuned, survey, settings, scratch, listener).search(deadline);
}

}  // namespace acctune::search
