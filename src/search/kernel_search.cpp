#include "search/kernel_search.h"

#include <algorithm>

#include <fmt/core.h>

#include "search/baseline_check.h"
#include "search/finals.h"
#include "search/roofline/demand.h"

namespace acctune::search {
namespace {

using database::Verdict;
using namespace std::chrono_literals;

/// Saving trials may take this share of the time. What is not saved is lost to a SIGKILL.
constexpr double kSavingShare = 0.03;
/// A few batches that take this long would soon hold all the compilers.
constexpr Microseconds kSlowCompile = 1500ms;
/// The model knows nothing at first, so few schedules are chosen before any result is in.
constexpr size_t kFirstProposals = 6;
constexpr Microseconds kFirstTrialTime = 3s;
constexpr size_t kLongestDetail = 2000;

/// Drawing the pool takes time too, and a short search tries only the best-predicted of it.
size_t pool_size_for(const Settings& settings, Microseconds allowed) {
  constexpr double kCandidatesPerSecond = 2000;
  return static_cast<size_t>(std::min(static_cast<double>(settings.pool), kCandidatesPerSecond * seconds(allowed)));
}

Finding blank_finding(const Problem& problem) {
  const Choice untuned{problem.group().schedule, problem.group().median};
  std::vector<LoopName> loops;
  for (const codegen::LoopAnalysis& loop : problem.kernel().analysis->loops)
    loops.push_back({problem.kernel().region.code[loop.header.counter].name, loop.position.line});
  return {.group = problem.group().id,
          .key = problem.key(),
          .place = place_of(problem.group()),
          .baseline = untuned,
          .best = untuned,
          .standard = untuned,
          .launches = problem.group().launches,
          .is_order_dependent = problem.kernel().is_order_dependent,
          .loops = std::move(loops)};
}

class KernelSearch {
 public:
  KernelSearch(const Campaign& campaign, const Problem& problem, Microseconds allowed, const Finding* earlier)
      : campaign_(campaign),
        problem_(problem),
        allowed_(allowed),
        deadline_(allowed),
        is_resumed_(earlier != nullptr),
        finding_(is_resumed_ ? *earlier : blank_finding(problem)) {}
  KernelSearch(const KernelSearch&) = delete;
  KernelSearch& operator=(const KernelSearch&) = delete;

  /// A request that is still out would answer the next search's.
  ~KernelSearch() {
    compiler_.abandon();
    for (const Bench& bench : benches_) {
      if (bench.worker().is_busy()) bench.worker().stop();
    }
  }

  Finding run(const std::string& profile) {
    finding_.wants_time = false;
    if (!open(profile)) return std::move(finding_);
    try {
      if (!is_sequential_) return conclude();
      if (pin_ != nullptr) {
        try_pin();
      } else {
        explore();
        hold_finals(campaign_, *trials_, *pipeline_, benches_.front(), deadline_.left(), finding_);
        check_roofline();
        if (const ir::Region& region = problem_.kernel().region; !region.site.editable && !region.is_host_loop)
          note("its directive comes from a macro, so it is left as it is and tuned through the database only");
      }
    } catch (const UserError& error) {
      note("the search ended early: " + error.diagnostic().message);
    } catch (...) {
      trials_->save();
      throw;
    }
    return conclude();
  }

 private:
  void log(const std::string& line) const { campaign_.listener.log(finding_.place + ": " + line); }

  void note(const std::string& line) {
    log(line);
    if (std::ranges::count(finding_.notes, line) == 0) finding_.notes.push_back(line);
  }

  Finding conclude() {
    trials_->save();
    finding_.trials = static_cast<int>(trials_->count());
    for (const size_t entry : trials_->ranking())
      finding_.times[(*trials_)[entry].text] = (*trials_)[entry].trial->time;
    for (const Choice* choice : {&finding_.baseline, &finding_.standard, &finding_.best})
      finding_.code[choice->schedule] = problem_.generate(ir::parse_schedule(choice->schedule)).source;
    return std::move(finding_);
  }

  /// The baseline, and then the sequential code and the baseline with fast math, as far as they are wanted.
  std::map<size_t, CompileResult> compile_references(const std::optional<codegen::CodeOptions>& check) {
    compiler_.submit({{kBaseline, problem_.generate(baseline_)}});
    if (check) compiler_.submit({{kSequential, problem_.generate({}, *check)}});
    if (settings_.fast_math && problem_.can_approximate())
      compiler_.submit({{kApproximate, problem_.generate(approximate())}});
    std::map<size_t, CompileResult> compiled;
    for (CompileResult& result : compiler_.take_all()) {
      if (result.binary.empty()) throw UserError(result.error);
      compiled[result.tag] = std::move(result);
    }
    return compiled;
  }

  ir::Schedule approximate() const {
    ir::Schedule schedule = baseline_;
    schedule.fast_math = true;
    return schedule;
  }

  /// Loads the capture and checks the baseline. Returns whether it repeats itself, and there are then trials.
  bool open(const std::string& profile) {
    const Microseconds check_time = allowed_ * settings_.sequential_share;
    const auto check =
        finding_.is_order_dependent || is_resumed_ ? std::nullopt : plan_sequential_check(problem_, check_time);
    const std::map<size_t, CompileResult> compiled = compile_references(check);
    const Variant baseline{ir::to_string(baseline_), compiled.at(kBaseline).binary};
    for (Workshop::Station& station : campaign_.workshop.stations()) {
      benches_.emplace_back(station.worker,
                            Open{profile, problem_.index(), baseline, campaign_.workshop.comparer(), station.device,
                                 settings_.fast_math ? settings_.fast_math_tolerance : 0},
                            problem_);
    }
    std::vector<Candidate> pool =
        schedule_space(problem_.situation(), pin_ != nullptr ? 1 : pool_size_for(settings_, allowed_), settings_.seed);

    const Reply& reference = benches_.front().reference();
    if (reference.verdict == Verdict::Wrong) {
      note(fmt::format("left as it is, since it has a race: run twice on the same data, {}", reference.detail));
      return false;
    }
    if (reference.verdict != Verdict::Verified) throw UserError(reference.detail);
    log(fmt::format("loaded {} bytes; timing {} ({})", problem_.group().footprint.count(),
                    reference.cold ? "cold" : "warm", reference.detail));
    finding_.rounding = reference.rounding;
    place_on_roofline();
    finding_.tried_fast_math = compiled.contains(kApproximate) && tolerates_fast_math(compiled.at(kApproximate));
    // A CPU's times and limits vary too much to stop by.
    trials_.emplace(campaign_, problem_, std::move(pool), finding_.tried_fast_math,
                    problem_.is_on_gpu() ? finding_.roofline : std::nullopt);
    log(fmt::format("shape {}, {} schedules, {} tried before, {:.1f} s allowed",
                    database::shape_text(problem_.key().shape), trials_->pool_size(), trials_->count(),
                    seconds(allowed_)));
    (*trials_)[0].binary = baseline.binary;
    record(0, {.times = reference.times}, &benches_.front());
    if (!is_resumed_)
      finding_.baseline = finding_.best = finding_.standard = {baseline.schedule, reference.times[0][0]};
    pipeline_.emplace(
        problem_, *trials_, compiler_, usable_benches(), compiled.at(kBaseline),
        [this](size_t entry, Reply reply, const Bench* bench) { record(entry, std::move(reply), bench); });

    if (check) {
      if (problem_.is_on_gpu() && pin_ == nullptr)
        while (supply_compiler()) {
        }
      check_sequential({{ir::to_string(ir::Schedule{}), compiled.at(kSequential).binary}, check->sampled, check_time});
    } else if (!is_resumed_) {
      note(finding_.is_order_dependent
               ? "order-dependent, so it was checked only by the program's output"
               : "not compared with sequential execution, which would take too long; a larger budget may allow it");
    }
    return true;
  }

  std::vector<Bench*> usable_benches() {
    std::vector<Bench*> usable;
    for (Bench& bench : benches_) {
      const Reply& reference = bench.reference();
      if (reference.verdict == Verdict::Verified) {
        usable.push_back(&bench);
      } else {
        note(fmt::format("{} took no part in the search: {}", bench.name(), reference.detail));
      }
    }
    return usable;
  }

  void place_on_roofline() {
    const std::optional<DeviceLimits>& limits = campaign_.workshop.limits();
    if (!limits) return;
    const Roofline& roofline = finding_.roofline.emplace(demand_of(problem_.situation(), problem_.group().footprint),
                                                         *limits, problem_.situation().target.last_level_cache);
    log(fmt::format("{:.4g} bytes and {:.4g} operations{}: the {} roof is at {:.1f} us", roofline.demand.bytes(),
                    roofline.demand.operations(), roofline.demand.is_estimate ? ", estimated" : "", roofline.bound(),
                    roofline.floor().count()));
  }

  /// A time far below the floor is not at it, however small the share that is asked for.
  void check_roofline() {
    constexpr double kMargin = 1.25;
    if (!finding_.roofline || finding_.roofline->is_reached_by(kMargin * finding_.best.time, 0)) return;
    campaign_.workshop.doubt_limits();
    place_on_roofline();
  }

  bool tolerates_fast_math(const CompileResult& compiled) {
    const Reply reply = benches_.front().ask(Measure{{ir::to_string(approximate()), compiled.binary}});
    if (reply.verdict != Verdict::Verified) note("fast math is not used, since with it " + reply.detail);
    return reply.verdict == Verdict::Verified;
  }

  void check_sequential(const CheckSequential& request) {
    const Reply reply = benches_.front().ask(request, request.allowed);
    is_sequential_ = reply.verdict != Verdict::Wrong;
    if (!is_sequential_) {
      note(fmt::format("left as it is, since it has a race{}: run sequentially, {}",
                       finding_.rounding > 0 ? " or a sum that cancels" : "", reply.detail));
    } else if (reply.verdict != Verdict::Verified) {
      note(fmt::format("not compared with sequential execution ({}: {})", to_string(reply.verdict), reply.detail));
    } else {
      finding_.sequential_coverage = reply.coverage;
      log(fmt::format("equal to sequential execution in {:.3g}% of the iterations", 100 * reply.coverage));
    }
  }

  void record(size_t index, Reply reply, const Bench* bench) {
    Entry& entry = (*trials_)[index];
    const bool verified = reply.verdict == Verdict::Verified;
    const bool is_new = !entry.trial && (index != 0 || !is_resumed_);
    const Microseconds time = verified ? reply.times[0][0] : Microseconds();
    reply.detail.resize(std::min(reply.detail.size(), kLongestDetail));
    entry.is_measured = true;
    entry.error = reply.error;
    trials_->record(index, reply.verdict, time, verified ? "" : reply.detail);
    if (is_new) finding_.history.push_back(time);
    if (!verified && reply.verdict != Verdict::Spilled) ++finding_.failed_trials;
    if (verified && index != 0 && !finding_.is_order_dependent && (is_new || !is_resumed_)) ++finding_.compared_trials;
    if (bench != nullptr && benches_.size() > 1)
      reply.detail += (reply.detail.empty() ? "on " : "; on ") + bench->name();
    log(fmt::format("{:<5} {:>12} {} {}{}", is_new ? fmt::format("#{}", trials_->count()) : "again",
                    verified ? fmt::format("{:.1f} us", time.count()) : std::string(to_string(reply.verdict)),
                    entry.is_standard ? '*' : ' ', entry.text, reply.detail.empty() ? "" : "  [" + reply.detail + ']'));
    campaign_.listener.searched(finding_.place, static_cast<int>(trials_->count()), (*trials_)[0].trial->time,
                                trials_->best_time(false));
  }

  void try_pin() {
    const ir::Schedule schedule = ir::parse_schedule(pin_->pin);
    const std::string rule = to_string(pin_->position);
    const std::optional<size_t> index = trials_->entry_for(schedule);
    if (!index) {
      note(fmt::format("the schedule that {} pins cannot be used: {}", rule,
                       codegen::why_illegal(problem_.situation(), schedule).value_or("it needs --fast-math")));
      return;
    }
    pipeline_->submit(std::array{*index});
    pipeline_->drain();
    const Entry& entry = (*trials_)[*index];
    if (!entry.is_verified()) {
      note(fmt::format("the schedule that {} pins cannot be used ({}): {}", rule, to_string(entry.trial->verdict),
                       entry.trial->detail));
      return;
    }
    finding_.is_pinned = true;
    finding_.best = {entry.text, entry.trial->time, *index == 0 ? std::nullopt : trials_->directives_for(schedule)};
    if (schedule.fast_math) finding_.best.fast_math_error = entry.error;
    if (finding_.best.edits) finding_.standard = finding_.best;
    note("pinned by " + rule);
  }

  /// Gives the compiler one more batch, up to the number of schedules that may be under way. Returns whether it did.
  bool supply_compiler() {
    // Where trials are plenty, an idle compiler costs more than a blind guess.
    const size_t first = std::min(compiler_.width(), settings_.trials / 20);
    // Where they are few, each should know the results of nearly all before it.
    const size_t most =
        std::min({settings_.batch * benches_.size(), std::max(first, kFirstProposals + trials_->count() / 2),
                  std::max(kFirstProposals, settings_.trials / 10)});
    const size_t batch_size = std::max<size_t>(most / compiler_.width(), 1);
    const size_t room = most - std::min(most, pipeline_->under_way());
    if (!compiler_.has_room() || room < std::min(batch_size, most / 2 + 1)) return false;
    std::vector<size_t> batch;
    while (batch.size() < std::min(batch_size, room)) {
      const std::optional<size_t> entry = trials_->propose();
      if (!entry) break;
      batch.push_back(*entry);
    }
    pipeline_->submit(batch);
    return !batch.empty();
  }

  void explore() {
    const size_t first_count = trials_->count();
    const Stopwatch watch;
    Deadline next_saving(0s);
    // However short the budget, the first schedules are given a moment. On a GPU they compile side by side.
    const size_t fewest = problem_.is_on_gpu() ? std::min(kFirstProposals, compiler_.width()) : 1;
    const auto has_time = [&] {
      return deadline_.left() > time_for_finals(settings_, *trials_, allowed_) ||
             (trials_->count() < first_count + fewest && watch.elapsed() < kFirstTrialTime);
    };
    bool is_spent = false;
    while (!is_spent && has_time()) {
      for (const auto& batch : compiler_.overdue(std::max(kSlowCompile, allowed_ / 20))) trials_->avoid_bulk_of(batch);
      // On a CPU, compiling and measuring take turns.
      const bool may_compile = problem_.is_on_gpu() || pipeline_->under_way() == 0;
      bool has_supplied = may_compile && supply_compiler();
      while (has_supplied && !problem_.is_on_gpu() && supply_compiler()) {
      }
      is_spent = !has_supplied && pipeline_->under_way() == 0;
      if (!has_supplied) pipeline_->wait();
      pipeline_->advance();
      if (!next_saving.has_passed()) continue;
      const Stopwatch saving;
      trials_->save();
      next_saving = Deadline(saving.elapsed() / kSavingShare);
    }
    pipeline_->wind_down((*trials_)[0].trial->time * 1000 < allowed_);
    finding_.wants_time = !is_spent;
    finding_.ending = is_spent ? trials_->why_ended() : "time was up";
    finding_.searching_time += watch.elapsed();
    log(fmt::format("{} trials and {} duplicates in {:.1f} s; {}", trials_->count() - first_count,
                    pipeline_->duplicates(), seconds(watch.elapsed()), finding_.ending));
  }

  static constexpr size_t kBaseline = 0;
  static constexpr size_t kSequential = 1;
  static constexpr size_t kApproximate = 2;

  const Campaign& campaign_;
  const Settings& settings_ = campaign_.settings;
  CompileQueue& compiler_ = campaign_.workshop.compiler();
  const Problem& problem_;
  const RegionRule* pin_ = rule_for(settings_, problem_.group().file, problem_.group().line);
  Microseconds allowed_;
  Deadline deadline_;
  ir::Schedule baseline_ = codegen::default_schedule(problem_.situation());
  bool is_resumed_;
  bool is_sequential_ = true;  ///< As far as is known, the baseline computes what sequential execution does.
  Finding finding_;
  std::deque<Bench> benches_;
  std::optional<Trials> trials_;
  std::optional<Pipeline> pipeline_;
};

}  // namespace

Finding search_kernel(const Campaign& campaign, const Problem& problem, const std::string& profile,
                      Microseconds allowed, const Finding* earlier) {
  return KernelSearch(campaign, problem, allowed, earlier).run(profile);
}

}  // namespace acctune::search
