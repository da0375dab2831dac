#include "search/confirmation.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "database/database.h"
#include "search/agreement.h"
#include "search/problem.h"
#include "search/statistics.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;
using runtime::KernelId;
using Times = std::vector<Microseconds>;
using Groups = std::map<runtime::GroupId, runtime::LaunchGroup>;

constexpr const char* kSlowerInProgram = "the kernel was slower in the program";
constexpr size_t kRunsInRound = 3;
/// A slowdown is believed only if every one of this many tuned runs is slower than every untuned one.
constexpr size_t kRoundsToVeto = 5;
/// A difference is believed only if this many untuned runs did not show it among themselves.
constexpr size_t kRunsToLearnNoise = 4;

Groups groups_of(const ProgramRun& run) {
  Groups groups;
  for (const runtime::LaunchGroup& group : run.profile->groups) groups.emplace(group.id, group);
  return groups;
}

/// Over all its sizes.
Microseconds time_of(const Groups& groups, const KernelId& kernel) {
  Microseconds time{};
  for (auto entry = groups.lower_bound({kernel}); entry != groups.end() && entry->first.kernel == kernel; ++entry) {
    time += entry->second.median * entry->second.launches;
  }
  return time;
}

/// A placement's new regions, and files that had no directive, shift the numbers of those after them. So kernels are
/// matched in order, by hash.
Groups renumbered(const Groups& rewritten, const Groups& untuned) {
  Groups matched;
  for (const auto& [id, group] : rewritten) {
    const auto same = std::ranges::find_if(untuned, [&](const auto& other) {
      runtime::GroupId moved = id;
      moved.kernel.module = other.first.kernel.module;
      moved.kernel.region = other.first.kernel.region;
      return moved == other.first && other.second.hash == group.hash && !matched.contains(moved);
    });
    if (same != untuned.end()) matched.emplace(same->first, group).first->second.id = same->first;
  }
  return matched;
}

/// A version of the program and its runs so far.
struct Contender {
  Version version;
  Choice Finding::* choice = nullptr;  ///< What it runs.
  bool is_ready = false;
  bool is_untuned = false;  ///< It would be the untuned version over again, so it is not run.
  bool is_placed = false;   ///< It has the placement.
  Groups groups;
  std::vector<runtime::TransferSite> transfers;
  Times active;
  Times wall;
  Times device_start;
  Bytes transferred;

  void add(const ProgramRun& run) {
    active.push_back(run.profile->times.active);
    wall.push_back(run.wall - run.profile->times.jit);
    device_start.push_back(run.profile->times.device_start);
    transferred = run.profile->transferred;
  }
};

class Confirmer {
 public:
  Confirmer(Runner& runner, const Survey& survey, const ConfirmationPlan& plan, const Settings& settings,
            std::span<Finding> findings)
      : runner_(runner),
        survey_(survey),
        plan_(plan),
        settings_(settings),
        findings_(findings),
        expected_(settings.output_tolerance, source_names()),
        untuned_{.version = plan.untuned, .groups = groups_of(survey.runs.back())},
        database_{{"with the database", plan.untuned.executable, plan.scratch / "best.db"}, &Finding::best},
        directives_{{"with the directives"}, &Finding::standard} {
    for (const ProgramRun& run : survey.runs) expected_.add(run.outcome);
    untuned_.transfers = survey.runs.back().profile->transfers;
    database_.is_placed = plan.placement && !plan.placement->schedule.empty();
    directives_.is_placed = !plan.statements.empty();
  }

  Confirmation run(const Deadline& deadline) {
    result_.agrees = true;
    result_.saw_the_end = !runner_.cuts_runs();
    if (plan_.rounds > 1) untuned_.groups = groups_of(run_untuned({.times_launches = true}));
    for (const runtime::LaunchGroup& loop : plan_.host_loops) untuned_.groups.emplace(loop.id, loop);
    untuned_.add(run_untuned({}));
    prepare_all();
    if (put_back_slower_kernels()) prepare_all();
    while (!play_rounds(deadline)) prepare_all();
    return summary();
  }

 private:
  std::vector<std::string> source_names() const {
    std::set<std::string> names;
    for (const auto& group : survey_.profile().groups) names.insert(std::filesystem::path(group.file).filename());
    return {names.begin(), names.end()};
  }

  ProgramRun run_untuned(const runtime::ProfileRequest& request) {
    ProgramRun run = runner_.run(untuned_.version, request);
    expected_.add(run.outcome);
    if (!run.profile) throw UserError("the untuned program failed with " + describe_failure(run.outcome));
    return run;
  }

  bool is_changed(const Finding& finding, const Contender& contender) const {
    const auto kernel_of = [](const Finding& other) { return other.group.kernel; };
    const bool is_first = &*std::ranges::find(findings_, finding.group.kernel, kernel_of) == &finding;
    if (&contender == &directives_ && !is_first) return false;
    return (finding.*contender.choice).schedule != finding.baseline.schedule;
  }

  /// A program that is not rebuilt runs the directives' schedules alone.
  bool runs_placement(const Contender& contender) const {
    return contender.is_placed && (&contender == &database_ || plan_.rebuild);
  }

  bool changes_anything(const Contender& contender) const {
    return runs_placement(contender) ||
           std::ranges::any_of(findings_, [&](const Finding& finding) { return is_changed(finding, contender); });
  }

  static void put_back(Finding& finding, Contender& contender, const std::string& why) {
    finding.notes.push_back(
        fmt::format("'{}' was dropped: {}, {}", (finding.*contender.choice).schedule, contender.version.name, why));
    finding.*contender.choice = finding.baseline;
    contender.is_ready = false;
  }

  /// Returns whether there was any.
  bool put_back_if(Contender& contender, const std::string& why, const std::function<bool(const Finding&)>& test) {
    bool any = false;
    for (Finding& finding : findings_) {
      if (!is_changed(finding, contender) || !test(finding)) continue;
      put_back(finding, contender, why);
      any = true;
    }
    return any;
  }

  /// Returns whether it had one.
  bool drop_placement(Contender& contender, const std::string& why) {
    if (!runs_placement(contender)) return false;
    contender.is_placed = false;
    result_.notes.push_back(fmt::format("The data placement was dropped: {}, {}", contender.version.name, why));
    contender.is_ready = false;
    return true;
  }

  /// Winners whose data was not compared bit for bit are suspected first.
  void retreat(Contender& contender, const std::string& why) {
    const auto is_inexact = [&](const Finding& finding) {
      return finding.is_order_dependent || finding.rounding > 0 || (finding.*contender.choice).fast_math_error;
    };
    if (put_back_if(contender, why, is_inexact) || drop_placement(contender, why)) return;
    if (put_back_if(contender, why, [](const Finding&) { return true; })) return;
    result_.agrees = false;
    result_.notes.push_back("Even with no schedule changed, the program did not repeat itself: " + why);
    contender.is_untuned = contender.is_ready = true;
  }

  /// Nullopt, having retreated, if the run's outcome is wrong.
  std::optional<ProgramRun> run_tuned(Contender& contender, const runtime::ProfileRequest& request) {
    ProgramRun run = runner_.run(contender.version, request, 1min + 10 * survey_.runs.front().wall);
    ExpectedOutcome::Judgement judgement = expected_.judge(run.outcome);
    while (judgement.difference && expected_.runs() < kRunsToLearnNoise) {
      untuned_.add(run_untuned({}));
      judgement = expected_.judge(run.outcome);
    }
    if (!run.profile) judgement.difference = "it failed with " + describe_failure(run.outcome);
    if (judgement.difference) {
      retreat(contender, *judgement.difference);
      return std::nullopt;
    }
    last_judgement_ = std::move(judgement);
    return run;
  }

  /// Equal kernels in two places share a record, which goes to the one that takes longer.
  std::vector<database::Winner> winners_of(const Contender& contender) const {
    std::vector<database::Winner> winners;
    const auto add = [&](const database::Winner& winner) {
      if (std::ranges::count(winners, winner.key, &database::Winner::key) == 0) winners.push_back(winner);
    };
    for (const Finding& finding : findings_) {
      if (&contender == &database_ || is_changed(finding, contender))
        add(winner_of(finding, finding.*contender.choice));
    }
    if (&contender == &database_) std::ranges::for_each(pinned_, add);
    if (&contender == &database_ && plan_.placement) {
      add(*plan_.placement);
      if (!contender.is_placed) winners.back().schedule.clear();
    }
    return winners;
  }

  void write_database(const Contender& contender) const {
    std::vector<database::Winner> winners = winners_of(contender);
    if (&contender == &database_)
      winners.insert(winners.begin(), plan_.other_winners.begin(), plan_.other_winners.end());
    database::write_winners(contender.version.database, winners);
  }

  std::vector<ir::StatementEdit> statements() const {
    return directives_.is_placed ? plan_.statements : std::vector<ir::StatementEdit>();
  }

  void build_directives() {
    const std::vector<ir::DirectiveEdits> edits = edits_of(findings_);
    directives_.is_untuned = edits.empty() && !runs_placement(directives_);
    if (directives_.is_untuned) return;
    if (!plan_.rebuild) {
      directives_.version = {directives_.version.name, plan_.untuned.executable, plan_.scratch / "standard.db"};
      write_database(directives_);
      return;
    }
    try {
      directives_.version.executable = plan_.rebuild(edits, statements());
    } catch (const UserError& error) {
      if (drop_placement(directives_, "the program could not be built: " + error.diagnostic().message)) return;
      put_back_if(directives_, "the program could not be built: " + error.diagnostic().message,
                  [](const Finding&) { return true; });
    }
  }

  /// Makes the version and times its launches, which also fills the kernel cache.
  void prepare(Contender& contender) {
    while (!contender.is_ready) {
      contender.is_ready = true;
      contender.active.clear();
      contender.wall.clear();
      &contender == &database_ ? write_database(contender) : build_directives();
      if (!contender.is_ready || contender.is_untuned) continue;
      const auto run = run_tuned(contender, {.times_launches = true});
      if (!run) continue;
      const bool may_be_shifted = &contender == &directives_ && contender.is_placed;
      contender.groups = may_be_shifted ? renumbered(groups_of(*run), untuned_.groups) : groups_of(*run);
      contender.transfers = run->profile->transfers;
    }
  }

  void prepare_all() {
    prepare(database_);
    prepare(directives_);
  }

  bool is_slower(Microseconds time, Microseconds rival) const { return time > rival * (1 + settings_.least_gain); }

  /// A size that was not searched takes the nearest record, unless it has one that keeps its default.
  void pin_default(const runtime::LaunchGroup& group) {
    const Choice untuned{group.schedule, group.median};
    const database::Key key{group.hash, survey_.profile().device.key, group.shape};
    pinned_.push_back(
        winner_of({.key = key, .place = place_of(group), .baseline = untuned, .standard = untuned}, untuned));
    database_.is_ready = false;
  }

  void weigh_record(const runtime::LaunchGroup& untuned, const runtime::LaunchGroup& tuned) {
    const bool loses = tuned.schedule != untuned.schedule && is_slower(tuned.median, untuned.median);
    const auto finding = std::ranges::find(findings_, untuned.id, &Finding::group);
    if (finding == findings_.end()) {
      const bool is_skipped = tuned.schedule != untuned.schedule &&
                              rule_for(settings_, untuned.file, untuned.line) != nullptr &&
                              survey_.left_out.contains(untuned.id);
      if (loses || is_skipped) pin_default(untuned);
      return;
    }
    if (finding->is_pinned) return;
    if (loses && is_changed(*finding, database_)) put_back(*finding, database_, kSlowerInProgram);
    const auto standard = directives_.groups.find(untuned.id);
    if (!is_changed(*finding, directives_) || standard == directives_.groups.end()) return;
    if (!settings_.saves_energy && finding->best.schedule != finding->standard.schedule &&
        is_slower(std::min(tuned.median, untuned.median), standard->second.median)) {
      finding->best = finding->standard;
      database_.is_ready = false;
    }
  }

  /// A replay is not the program: its data, its cache and its neighbours differ. Returns whether anything changed.
  bool put_back_slower_kernels() {
    put_back_if(directives_, kSlowerInProgram, [&](const Finding& finding) {
      const KernelId& kernel = finding.group.kernel;
      return !finding.is_pinned && is_slower(time_of(directives_.groups, kernel), time_of(untuned_.groups, kernel));
    });
    for (const auto& [id, tuned] : database_.groups) {
      if (const auto untuned = untuned_.groups.find(id); untuned != untuned_.groups.end()) {
        weigh_record(untuned->second, tuned);
      }
    }
    return !database_.is_ready || !directives_.is_ready;
  }

  bool seems_slower(const Contender& contender, Times Contender::* measure) const {
    const Times& tuned = contender.*measure;
    const Times& untuned = untuned_.*measure;
    // The user may pin a schedule that is slower.
    return !contender.is_untuned && changes_anything(contender) &&
           std::ranges::none_of(findings_, &Finding::is_pinned) &&
           std::ranges::min(tuned) > std::ranges::max(untuned) &&
           median(tuned) > median(untuned) * (1 + settings_.allowed_slowdown);
  }

  bool is_in_doubt(Times Contender::* measure) const {
    return seems_slower(database_, measure) || seems_slower(directives_, measure);
  }

  /// Brings every version up to `round` runs. Returns false if one had to change.
  bool play_round(size_t round) {
    if (untuned_.wall.size() < round) untuned_.add(run_untuned({}));
    for (Contender* contender : {&database_, &directives_}) {
      if (contender->is_untuned || contender->wall.size() >= round) continue;
      const auto run = run_tuned(*contender, {});
      if (!run) return false;
      contender->add(*run);
    }
    return true;
  }

  /// Most of the wall time is the host's, so a doubt about that alone is not pursued beyond the deadline.
  bool needs_round(size_t round, const Deadline& deadline) const {
    const bool has_time = deadline.left() > kRunsInRound * std::ranges::max(untuned_.wall);
    if (round == 1 || (round <= plan_.rounds && has_time)) return true;
    return round <= kRoundsToVeto && (is_in_doubt(&Contender::active) || (has_time && is_in_doubt(&Contender::wall)));
  }

  bool play_rounds(const Deadline& deadline) {
    size_t rounds = 0;
    while (needs_round(rounds + 1, deadline)) {
      if (!play_round(++rounds)) return false;
    }
    result_.rounds = static_cast<int>(rounds);
    for (Contender* contender : {&database_, &directives_}) {
      const bool loses = seems_slower(*contender, &Contender::active) || seems_slower(*contender, &Contender::wall);
      if (loses && rounds >= kRoundsToVeto && !drop_placement(*contender, "the whole program was slower")) {
        put_back_if(*contender, "the whole program was slower", [](const Finding&) { return true; });
      }
    }
    return database_.is_ready && directives_.is_ready;
  }

  Microseconds kernel_time(const Contender& contender) const {
    Microseconds time{};
    for (const auto& [id, group] : contender.groups) {
      if (&contender != &untuned_ || std::ranges::count(plan_.host_loops, id, &runtime::LaunchGroup::id) == 0)
        time += group.total;
    }
    return time;
  }

  Confirmation summary() {
    // With the same schedules, any difference in time is noise.
    const bool database_matters =
        !database_.is_untuned && (database_.is_placed || std::ranges::any_of(database_.groups, [&](const auto& entry) {
                                    const auto same = untuned_.groups.find(entry.first);
                                    return same == untuned_.groups.end() ||
                                           same->second.schedule != entry.second.schedule;
                                  }));
    const Contender& database = database_matters ? database_ : untuned_;
    const Contender& directives = directives_.is_untuned ? untuned_ : directives_;
    result_.groups = {untuned_.groups, database.groups, directives.groups};
    result_.active = {median(untuned_.active), median(database.active), median(directives.active)};
    result_.wall = {median(untuned_.wall), median(database.wall), median(directives.wall)};
    result_.device_start = {median(untuned_.device_start), median(database.device_start),
                            median(directives.device_start)};
    result_.active_runs = {untuned_.active, database.active, directives.active};
    result_.kernels = {kernel_time(untuned_), kernel_time(database), kernel_time(directives)};
    result_.transferred = {untuned_.transferred, database.transferred, directives.transferred};
    result_.transfers = {untuned_.transfers, database.transfers, directives.transfers};
    result_.has_plan = database_.is_placed;
    result_.statements = statements();
    result_.winners = winners_of(database_);
    result_.compared_words = last_judgement_.compared_words;
    std::ranges::copy(last_judgement_.masked, std::back_inserter(result_.notes));
    return std::move(result_);
  }

  Runner& runner_;
  const Survey& survey_;
  const ConfirmationPlan& plan_;
  const Settings& settings_;
  std::span<Finding> findings_;
  ExpectedOutcome expected_;
  ExpectedOutcome::Judgement last_judgement_;
  Contender untuned_;
  Contender database_;
  Contender directives_;
  std::vector<database::Winner> pinned_;
  Confirmation result_;
};

}  // namespace

size_t runs_to_confirm(size_t rounds) { return kRunsInRound * rounds + (rounds > 1 ? 3 : 2); }

Confirmation confirm(Runner& runner, const Survey& survey, const ConfirmationPlan& plan, const Settings& settings,
                     const Deadline& deadline, std::span<Finding> findings) {
  return Confirmer(runner, survey, plan, settings, findings).run(deadline);
}

}  // namespace acctune::search
