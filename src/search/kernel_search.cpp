#include "search/kernel_search.h"

#include <algorithm>

#include <fmt/core.h>

#include "codegen/launch.h"
#include "search/baseline_check.h"
#include "search/deadline.h"
#include "search/interruption.h"
#include "search/replay/bench.h"
#include "search/statistics.h"
#include "search/trials.h"

namespace acctune::search {
namespace {

using database::Verdict;
using namespace std::chrono_literals;

constexpr Microseconds kSavingInterval = 2s;
/// A compiler cannot be stopped, and a few such batches would soon hold all its threads.
constexpr Microseconds kSlowCompile = 1500ms;
constexpr Microseconds kRaceTime = 400ms;
constexpr double kLeastRaceRounds = 4;
/// The model knows nothing at first, so few schedules are chosen before any result is in.
constexpr size_t kFirstProposals = 6;
constexpr size_t kLongestDetail = 2000;

/// Drawing the pool takes time too, and a short search tries only the best-predicted of it.
size_t pool_size_for(const Settings& settings, Microseconds allowed) {
  constexpr double kCandidatesPerSecond = 1000;
  return static_cast<size_t>(std::min(static_cast<double>(settings.pool), kCandidatesPerSecond * seconds(allowed)));
}

class KernelSearch {
 public:
  KernelSearch(const Workshop& workshop, const Problem& problem, Microseconds allowed)
      : workshop_(workshop),
        problem_(problem),
        allowed_(allowed),
        deadline_(allowed),
        trials_(workshop, problem, pool_size_for(workshop.settings, allowed)),
        finding_{.group = problem.group().id,
                 .key = problem.key(),
                 .place = place_of(problem.group()),
                 .launches = problem.group().launches,
                 .is_order_dependent = problem.kernel().is_order_dependent} {}

  Finding run(const std::string& profile, size_t group) {
    log(fmt::format("shape {}, {} schedules, {} tried before, {:.1f} s allowed",
                    database::shape_text(problem_.key().shape), trials_.pool_size(), trials_.earlier_count(),
                    seconds(allowed_)));
    if (open(profile, group)) {
      try {
        explore();
        choose_winners();
      } catch (const Interrupted&) {
        trials_.save();
        throw;
      } catch (const UserError& error) {
        note("the search ended early: " + error.diagnostic().message);
      }
    }
    workshop_.compiler.abandon();
    trials_.save();
    finding_.trials = static_cast<int>(trials_.count());
    for (const size_t entry : trials_.ranking()) finding_.times[trials_[entry].text] = trials_[entry].trial->time;
    return std::move(finding_);
  }

 private:
  void log(const std::string& line) const { workshop_.listener.log(finding_.place + ": " + line); }

  void note(const std::string& line) {
    log(line);
    finding_.notes.push_back(line);
  }

  codegen::KernelCode generate(const ir::Schedule& schedule, const codegen::CodeOptions& options = {}) const {
    const codegen::Situation& situation = problem_.situation();
    return codegen::generate(situation.kernel, schedule, situation.facts_for(schedule), situation.target, options);
  }

  /// On a CPU the compiler would take the processors from the variant that is being timed.
  bool can_overlap() const { return problem_.situation().target.kind == codegen::TargetKind::Cuda; }

  Variant variant(size_t entry) { return {trials_[entry].text, trials_[entry].binary}; }

  /// Loads the capture and checks the baseline. Returns whether it is fit to compare variants with.
  bool open(const std::string& profile, size_t group) {
    Entry& baseline = trials_[0];
    finding_.baseline = finding_.best = finding_.standard = {baseline.text, problem_.group().median};
    const Microseconds check_time = allowed_ * workshop_.settings.sequential_share;
    const auto check = finding_.is_order_dependent ? std::nullopt : plan_sequential_check(problem_, check_time);
    std::vector<CompileJob> jobs = {{0, generate(baseline.schedule)}};
    if (check) jobs.push_back({1, generate({}, *check)});
    workshop_.compiler.submit(std::move(jobs));
    const std::vector<CompileResult> compiled = workshop_.compiler.take_all();
    for (const CompileResult& result : compiled) {
      if (result.binary.empty()) throw UserError(result.error);
    }
    baseline.binary = compiled[0].binary;

    bench_.emplace(workshop_.worker, Open{profile, group, variant(0), workshop_.comparer}, problem_.group().median,
                   problem_.group().footprint);
    const Reply& reference = bench_->reference();
    if (reference.verdict == Verdict::Wrong) {
      note(fmt::format("left as it is, since it has a race: run twice on the same data, {}", reference.detail));
      return false;
    }
    if (reference.verdict != Verdict::Verified) throw UserError(reference.detail);
    log(fmt::format("loaded {} bytes; timing {} ({})", problem_.group().footprint.count(),
                    reference.cold ? "cold" : "warm", reference.detail));
    finding_.rounding = reference.rounding;
    record(0, {.times = reference.times});
    finding_.baseline = finding_.best = finding_.standard = {baseline.text, baseline.trial->time};

    if (can_overlap()) supply_compiler();
    if (check)
      return agrees_with_sequential({{ir::to_string(ir::Schedule{}), compiled[1].binary}, check->sampled, check_time});
    note(finding_.is_order_dependent
             ? "order-dependent, so it was checked only by the program's output"
             : "not compared with sequential execution, which would take too long; a larger budget may allow it");
    return true;
  }

  bool agrees_with_sequential(const CheckSequential& request) {
    const Reply reply = bench_->ask(request, request.allowed);
    if (reply.verdict == Verdict::Wrong) {
      note(fmt::format("left as it is, since it has a race{}: run sequentially, {}",
                       finding_.rounding > 0 ? " or a sum that cancels" : "", reply.detail));
      return false;
    }
    if (reply.verdict != Verdict::Verified) {
      note(fmt::format("not compared with sequential execution ({}: {})", to_string(reply.verdict), reply.detail));
      return true;
    }
    finding_.sequential_coverage = reply.coverage;
    log(fmt::format("equal to sequential execution in {:.3g}% of the iterations", 100 * reply.coverage));
    return true;
  }

  void record(size_t entry, Reply reply) {
    const bool verified = reply.verdict == Verdict::Verified;
    const Microseconds time = verified ? reply.times[0][0] : Microseconds();
    reply.detail.resize(std::min(reply.detail.size(), kLongestDetail));
    trials_[entry].is_measured = true;
    trials_.record(entry, reply.verdict, time, verified ? "" : reply.detail);
    if (!verified && reply.verdict != Verdict::Spilled) ++finding_.failed_trials;
    if (verified && entry != 0 && !finding_.is_order_dependent) ++finding_.compared_trials;
    log(fmt::format("#{:<3} {:>12} {} {}{}", trials_.count(),
                    verified ? fmt::format("{:.1f} us", time.count()) : std::string(to_string(reply.verdict)),
                    trials_[entry].is_standard ? '*' : ' ', trials_[entry].text,
                    reply.detail.empty() ? "" : "  [" + reply.detail + ']'));
    workshop_.listener.searched(finding_.place, static_cast<int>(trials_.count()), trials_[0].trial->time,
                                trials_.best_time(false));
  }

  /// Nullopt if the entry needs no compiling, because it failed already or is the same launch as another.
  std::optional<CompileJob> prepare(size_t entry) {
    const ir::Schedule& schedule = trials_[entry].schedule;
    try {
      codegen::KernelCode code = generate(schedule);
      const codegen::Situation& situation = problem_.situation();
      const std::int64_t gangs = codegen::geometry_of(code, schedule, situation.arguments, situation.target).gangs;
      const Entry& twin = trials_[by_launch_.try_emplace({code.entry, gangs}, entry).first->second];
      if (!twin.is_measured) return CompileJob{entry, std::move(code)};
      trials_[entry].binary = twin.binary;
      trials_[entry].is_measured = true;
      trials_.record(entry, twin.trial->verdict, twin.trial->time, twin.trial->detail);
      log(fmt::format("'{}' is the same launch as '{}'", trials_[entry].text, twin.text));
    } catch (const UserError& error) {
      record(entry, {Verdict::NotCompiled, error.diagnostic().message});
    } catch (const InternalError& error) {
      record(entry, {Verdict::NotCompiled, error.what()});
    }
    return std::nullopt;
  }

  void measure(const CompileResult& compiled) {
    Entry& entry = trials_[compiled.tag];
    entry.binary = compiled.binary;
    if (compiled.time > kSlowCompile)
      log(fmt::format("{:.1f} s to compile the batch of {}", seconds(compiled.time), entry.text));
    record(compiled.tag, entry.binary.empty()
                             ? Reply{Verdict::NotCompiled, compiled.error}
                             : bench_->ask(Measure{variant(compiled.tag), trials_.best_time(entry.is_standard)}));
  }

  /// Keeps the compiler supplied, up to the number of schedules that may be under way.
  void supply_compiler() {
    const size_t most = std::min(workshop_.settings.batch, kFirstProposals + trials_.count() / 2);
    const size_t batch_size = divide_up(most, workshop_.compiler.threads());
    is_spent_ = false;  // A late result may have been a gain, which gives the search new patience.
    while (!is_spent_ && under_way_ + std::min(batch_size, most / 2 + 1) <= most) {
      std::vector<CompileJob> batch;
      while (!is_spent_ && batch.size() < batch_size && under_way_ + batch.size() < most) {
        const std::optional<size_t> entry = trials_.propose();
        is_spent_ = !entry;
        if (auto job = entry ? prepare(*entry) : std::nullopt) batch.push_back(std::move(*job));
      }
      under_way_ += batch.size();
      if (!batch.empty()) workshop_.compiler.submit(std::move(batch));
    }
  }

  Microseconds least_race_time() {
    const auto finalists = static_cast<double>(workshop_.settings.finalists);
    return kLeastRaceRounds *
           (trials_[0].trial->time + finalists * (trials_.best_time(false) + trials_.best_time(true)));
  }

  Microseconds time_to_explore() {
    return deadline_.left() - std::min(std::max(least_race_time(), kRaceTime), allowed_ / 4);
  }

  void explore() {
    const size_t first_count = trials_.count();
    const Stopwatch watch;
    Microseconds measuring{};
    Deadline next_saving(kSavingInterval);
    // However short the budget, one round is tried.
    const auto has_time = [&] { return time_to_explore().count() > 0 || trials_.count() == first_count; };
    while (has_time()) {
      for (const auto& batch : workshop_.compiler.overdue(std::max(kSlowCompile, allowed_ / 20)))
        trials_.avoid_bulk_of(batch);
      supply_compiler();
      if (under_way_ == 0) break;
      for (const CompileResult& compiled :
           can_overlap() ? workshop_.compiler.take(50ms) : workshop_.compiler.take_all()) {
        // What is compiled is measured even late, if that is quick.
        if (!has_time() && trials_[0].trial->time * 100 > allowed_) break;
        const Stopwatch trial;
        measure(compiled);
        measuring += trial.elapsed();
        --under_way_;
      }
      if (!next_saving.has_passed()) continue;
      trials_.save();
      next_saving = Deadline(kSavingInterval);
    }
    workshop_.compiler.abandon();
    log(fmt::format("{} trials in {:.1f} s, of which {:.1f} s measuring; {}", trials_.count() - first_count,
                    seconds(watch.elapsed()), seconds(measuring),
                    is_spent_ && under_way_ == 0 ? trials_.why_ended() : "time was up"));
  }

  /// The baseline, the fastest few and the fastest few standard ones, all verified on this input.
  std::vector<size_t> select_finalists() {
    std::vector<size_t> finalists = {0};
    size_t rank = 0;
    size_t standard_rank = 0;
    std::vector<CompileJob> recalled;
    for (const size_t entry : trials_.ranking()) {
      const bool is_fast = rank++ < workshop_.settings.finalists;
      const bool is_fast_standard = trials_[entry].is_standard && standard_rank++ < workshop_.settings.finalists;
      if (entry == 0 || !(is_fast || is_fast_standard)) continue;
      finalists.push_back(entry);
      if (!trials_[entry].is_measured) recalled.push_back({entry, generate(trials_[entry].schedule)});
    }
    if (!recalled.empty()) workshop_.compiler.submit(std::move(recalled));
    for (const CompileResult& compiled : workshop_.compiler.take_all()) measure(compiled);
    std::erase_if(finalists, [&](size_t entry) { return !trials_[entry].is_verified(); });
    return finalists;
  }

  /// By finalist. A launch that is too long to repeat keeps its one time, which is then steady enough.
  std::vector<std::vector<Microseconds>> race(const std::vector<size_t>& finalists) {
    Race request{.allowed = std::min(kRaceTime, allowed_ / 4)};
    std::vector<std::vector<Microseconds>> times;
    Microseconds round{};
    for (const size_t entry : finalists) {
      request.variants.push_back(variant(entry));
      times.push_back({trials_[entry].trial->time});
      round += times.back()[0];
    }
    if (finalists.size() == 1 || kLeastRaceRounds * round > std::max<Microseconds>(allowed_ / 2, 1s)) return times;
    const Reply reply = bench_->ask(request, kRaceTime + 2 * kLeastRaceRounds * round);
    if (reply.verdict == Verdict::Verified) return reply.times;
    throw UserError("the finalists could not be timed again: " + reply.detail);
  }

  void choose_winners() {
    const std::vector<size_t> finalists = select_finalists();
    const std::vector<std::vector<Microseconds>> times = race(finalists);
    finding_.baseline.time = median(times[0]);
    finding_.best = finding_.standard = finding_.baseline;
    for (size_t index = 1; index < finalists.size(); ++index) {
      const Entry& entry = trials_[finalists[index]];
      Choice choice{entry.text, median(times[index])};
      if (entry.is_standard) choice.edits = trials_.directives_for(entry.schedule);
      const bool gains = clearly_shorter(times[index], times[0], workshop_.settings.least_gain);
      if (gains && choice.time < finding_.best.time) finding_.best = choice;
      if (gains && choice.edits && choice.time < finding_.standard.time) finding_.standard = choice;
      log(fmt::format("finalist {:.1f} us against {:.1f} us in {} turns{}: {}", choice.time.count(),
                      finding_.baseline.time.count(), times[index].size(), gains ? "" : ", no clear gain", entry.text));
      finding_.finalists.push_back(std::move(choice));
    }
    std::ranges::sort(finding_.finalists, {}, &Choice::time);
    if (!problem_.kernel().region.site.editable) {
      note("its directive comes from a macro, so it is left as it is and tuned through the database only");
    }
  }

  const Workshop& workshop_;
  const Problem& problem_;
  Microseconds allowed_;
  Deadline deadline_;
  Trials trials_;
  Finding finding_;
  std::optional<Bench> bench_;
  std::map<std::pair<std::string, std::int64_t>, size_t> by_launch_;  ///< Entries, by their code's entry and gangs.
  size_t under_way_ = 0;
  bool is_spent_ = false;
};

}  // namespace

Finding search_kernel(const Workshop& workshop, const Problem& problem, const std::string& profile, size_t group,
                      Microseconds allowed) {
  return KernelSearch(workshop, problem, allowed).run(profile, group);
}

}  // namespace acctune::search
