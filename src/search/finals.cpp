#include "search/finals.h"

#include <algorithm>

#include <fmt/core.h>

#include "search/statistics.h"

namespace acctune::search {
namespace {

using database::Verdict;
using namespace std::chrono_literals;

constexpr Microseconds kRaceTime = 400ms;
constexpr double kLeastRaceRounds = 4;
/// Shorter launches are timed less surely and race cheaply, so twice as many do.
constexpr Microseconds kShortLaunch = 1ms;
/// Beside the fastest few, this many others that are nearly as fast are tried for their energy.
constexpr size_t kEnergyOutsiders = 8;
constexpr double kEnergyContention = 1.2;
/// NVML's counter moves every 20 to 100 ms, and two of its steps go by before a window begins.
constexpr Microseconds kShortestEnergyWindow = 100ms;
constexpr Microseconds kLongestEnergyWindow = 500ms;
constexpr Microseconds kEnergyOverhead = 250ms;
constexpr double kEnergyNoise = 0.02;

class Finals {
 public:
  Finals(const Campaign& campaign, Trials& trials, Bench& bench, Microseconds allowed, Finding& finding)
      : settings_(campaign.settings),
        listener_(campaign.listener),
        trials_(trials),
        bench_(bench),
        deadline_(allowed),
        finding_(finding) {}

  void run(Pipeline& pipeline) {
    const std::vector<size_t> ranking = trials_.ranking();
    admit_fastest(ranking, false, settings_.finalists * (trials_.best_time(false) < kShortLaunch ? 2 : 1));
    admit_fastest(ranking, true, settings_.finalists);
    admit_exact_twin(ranking.front());
    if (settings_.saves_energy) admit_outsiders(ranking);
    std::vector<size_t> unchecked;
    std::ranges::copy_if(finalists_, std::back_inserter(unchecked),
                         [&](size_t entry) { return !trials_[entry].is_measured; });
    pipeline.submit(unchecked);
    pipeline.drain();
    std::erase_if(finalists_, [&](size_t entry) { return !trials_[entry].is_verified(); });
    race();
    choose_by_time();
    if (settings_.saves_energy) choose_by_energy();
  }

 private:
  void admit(size_t entry) {
    if (std::ranges::count(finalists_, entry) == 0) finalists_.push_back(entry);
  }

  void admit_fastest(std::span<const size_t> ranking, bool standard_only, size_t count) {
    Microseconds last{};
    for (const size_t index : ranking) {
      const Entry& entry = trials_[index];
      if ((standard_only && !entry.is_standard) || (entry.is_duplicate && entry.trial->time == last)) continue;
      if (count-- == 0) return;
      last = entry.trial->time;
      admit(index);
    }
  }

  /// Fast math is kept only where it pays.
  void admit_exact_twin(size_t fastest) {
    ir::Schedule exact = trials_[fastest].schedule;
    exact.fast_math = false;
    admit(trials_.entry_for(exact).value_or(0));
  }

  /// Evenly spaced among those that are nearly as fast as the best.
  void admit_outsiders(std::vector<size_t> ranking) {
    const Microseconds slowest = std::min(trials_[0].trial->time, kEnergyContention * trials_.best_time(false));
    std::erase_if(ranking,
                  [&](size_t entry) { return trials_[entry].is_duplicate || trials_[entry].trial->time > slowest; });
    for (size_t index = 0; index < ranking.size(); index += ranking.size() / kEnergyOutsiders + 1)
      admit(ranking[index]);
  }

  /// A launch that is too long to repeat keeps its one time, which is then steady enough.
  void race() {
    Race request{.allowed = std::clamp<Microseconds>(deadline_.left(), 50ms, kRaceTime)};
    Microseconds round{};
    for (const size_t entry : finalists_) {
      request.variants.push_back(trials_[entry].variant());
      times_.push_back({trials_[entry].trial->time});
      round += times_.back()[0];
    }
    if (finalists_.size() == 1 || kLeastRaceRounds * round > std::max<Microseconds>(2 * deadline_.left(), 1s)) return;
    Reply reply = bench_.ask(request, kRaceTime + 2 * kLeastRaceRounds * round);
    if (reply.verdict != Verdict::Verified) throw UserError("the finalists could not be timed again: " + reply.detail);
    times_ = std::move(reply.times);
  }

  Choice choice_of(size_t finalist) {
    const Entry& entry = trials_[finalists_[finalist]];
    Choice choice{entry.text, median(times_[finalist])};
    if (entry.is_standard && finalist != 0) choice.edits = trials_.directives_for(entry.schedule);
    if (entry.schedule.fast_math) choice.fast_math_error = entry.error;
    return choice;
  }

  void choose_by_time() {
    finding_.best = finding_.standard = finding_.baseline = choice_of(0);
    finding_.finalists.clear();
    const auto cost_of = [&](const Choice& choice) {
      return choice.time * (choice.fast_math_error ? 1 + settings_.least_gain : 1);
    };
    for (size_t finalist = 1; finalist < finalists_.size(); ++finalist) {
      Choice choice = choice_of(finalist);
      const bool gains = clearly_shorter(times_[finalist], times_[0], settings_.least_gain);
      if (gains && cost_of(choice) < cost_of(finding_.best)) finding_.best = choice;
      if (gains && choice.edits && choice.time < finding_.standard.time) finding_.standard = choice;
      listener_.log(fmt::format("{}: finalist {:.1f} us against {:.1f} us in {} turns{}: {}", finding_.place,
                                choice.time.count(), finding_.baseline.time.count(), times_[finalist].size(),
                                gains ? "" : ", no clear gain", choice.schedule));
      finding_.finalists.push_back(std::move(choice));
    }
    std::ranges::sort(finding_.finalists, {}, &Choice::time);
  }

  /// The baseline, and then the finalists that are no slower, fastest first, as many as there is time for.
  std::vector<size_t> energy_contenders() const {
    std::vector<size_t> contenders;
    for (size_t finalist = 1; finalist < finalists_.size(); ++finalist) {
      if (median(times_[finalist]) <= finding_.baseline.time) contenders.push_back(finalist);
    }
    // The winners by time go first.
    std::ranges::sort(contenders, {}, [&](size_t finalist) {
      const std::string& text = trials_[finalists_[finalist]].text;
      return std::pair(text != finding_.best.schedule && text != finding_.standard.schedule, median(times_[finalist]));
    });
    contenders.insert(contenders.begin(), 0);
    const double affordable = deadline_.left() / (kShortestEnergyWindow + kEnergyOverhead);
    contenders.resize(std::min(contenders.size(), static_cast<size_t>(std::max(affordable, 3.0))));
    return contenders;
  }

  void choose_by_energy() {
    const std::vector<size_t> contenders = energy_contenders();
    MeasureEnergy request{.window = std::clamp(deadline_.left() / contenders.size() - kEnergyOverhead,
                                               kShortestEnergyWindow, kLongestEnergyWindow)};
    for (const size_t finalist : contenders) request.variants.push_back(trials_[finalists_[finalist]].variant());
    const Reply reply =
        bench_.ask(request, (contenders.size() + 1) * (request.window + 2s + 4 * finding_.baseline.time));
    if (reply.verdict != Verdict::Verified) throw UserError("its energy could not be measured: " + reply.detail);
    finding_.baseline.joules = reply.joules[0];
    finding_.best = finding_.standard = finding_.baseline;
    for (size_t index = 1; index < contenders.size(); ++index) {
      Choice choice = choice_of(contenders[index]);
      choice.joules = reply.joules[index];
      const bool gains = choice.joules < finding_.baseline.joules * (1 - std::max(settings_.least_gain, kEnergyNoise));
      if (gains && choice.joules < finding_.best.joules) finding_.best = choice;
      if (gains && choice.edits && choice.joules < finding_.standard.joules) finding_.standard = choice;
      listener_.log(fmt::format("{}: finalist {:.4g} J against {:.4g} J: {}", finding_.place, choice.joules,
                                finding_.baseline.joules, choice.schedule));
    }
  }

  const Settings& settings_;
  Listener& listener_;
  Trials& trials_;
  Bench& bench_;
  Deadline deadline_;
  Finding& finding_;
  std::vector<size_t> finalists_ = {0};           ///< Entries, the baseline first.
  std::vector<std::vector<Microseconds>> times_;  ///< By finalist.
};

}  // namespace

void hold_finals(const Campaign& campaign, Trials& trials, Pipeline& pipeline, Bench& bench, Microseconds allowed,
                 Finding& finding) {
  Finals(campaign, trials, bench, allowed, finding).run(pipeline);
}

Microseconds time_for_finals(const Settings& settings, Trials& trials, Microseconds search_time) {
  const auto finalists = static_cast<double>(settings.finalists);
  const Microseconds round = trials[0].trial->time + finalists * (trials.best_time(false) + trials.best_time(true));
  const Microseconds racing = std::min(std::max(kLeastRaceRounds * round, kRaceTime), search_time / 4);
  if (!settings.saves_energy) return racing;
  const Microseconds metering = (3 * finalists + kEnergyOutsiders) * (kLongestEnergyWindow + kEnergyOverhead);
  return std::min(racing + metering, search_time * 0.6);
}

}  // namespace acctune::search
