#include "search/tuner.h"

#include <algorithm>

#include <fmt/core.h>

#include "search/kernel_search.h"
#include "search/replay/comparer.h"
#include "support/files.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;

/// Of the budget, for confirming, unless one round alone takes more.
constexpr double kConfirmationShare = 0.25;
constexpr double kPlacementShare = 0.2;
/// With less than this, a search would do little but load its data.
constexpr Microseconds kShortestSearch = 700ms;

size_t affordable_rounds(const Settings& settings, Microseconds run_time) {
  size_t rounds = settings.confirmation_runs;
  while (rounds > 1 && run_time * runs_to_confirm(rounds) > settings.budget * kConfirmationShare) --rounds;
  return rounds;
}

std::vector<ir::SourceFile> files_of(const std::vector<ir::Module>& modules) {
  std::vector<ir::SourceFile> files;
  for (const ir::Module& module : modules) files.insert(files.end(), module.files.begin(), module.files.end());
  return files;
}

void log_profile(const runtime::Profile& profile, Listener& listener) {
  listener.log(fmt::format("device: {} ({})", profile.device.key.name, profile.device.driver));
  for (const runtime::LaunchGroup& group : profile.groups) {
    listener.log(fmt::format("{}: shape {}, {} launches of {:.1f} us, {} bytes{}: {}", place_of(group),
                             database::shape_text(group.shape), group.launches, group.median.count(),
                             group.footprint.count(), group.capture ? ", captured" : "", group.schedule));
  }
}

/// Each group gets the share of the time that is left which it has of the groups that are left, so what one search
/// does not need passes to the next.
void search_all(const Workshop& workshop, const Survey& survey, const std::vector<ir::Module>& modules,
                const Deadline& deadline, Tuning& tuning) {
  Microseconds unsearched{};
  for (const CapturedGroup& captured : survey.captured) unsearched += captured.total;
  for (const CapturedGroup& captured : survey.captured) {
    const ProgramRun& run = survey.runs[captured.run];
    const runtime::LaunchGroup& group = run.profile->groups[captured.group];
    const double share = unsearched > captured.total ? captured.total / unsearched : 1;
    unsearched -= captured.total;
    if (!tuning.findings.empty() && deadline.left() < kShortestSearch / 2) {
      tuning.left_out[group.id] = "not tuned: the budget ran out";
      continue;
    }
    try {
      const Problem problem(modules, *run.profile, captured.group);
      tuning.findings.push_back(search_kernel(workshop, problem, run.profile_file, captured.group,
                                              std::max(deadline.left() * share, kShortestSearch)));
    } catch (const UserError& error) {
      tuning.left_out[group.id] = "not tuned, since it could not be replayed: " + error.diagnostic().message;
      workshop.listener.log(fmt::format("{}: {}", place_of(group), tuning.left_out[group.id]));
      workshop.compiler.abandon();
      workshop.worker.stop();
    }
    std::filesystem::remove(group.capture->file);
  }
}

/// Gives the plan the placement's two forms, or else a record that retires any plan of an earlier run.
void adopt_placement(const PlacementSearch& search, ConfirmationPlan& plan) {
  if (search.winner) {
    plan.placement = search.candidates[*search.winner].record;
    plan.statements = search.candidates[*search.winner].edits;
  } else if (std::ranges::count(plan.other_winners, search.original.key, &database::Winner::key) > 0) {
    plan.placement = search.original;
  }
}

/// The untuned program launches no host loops, so they are captured from a run with the placement.
Survey survey_host_loops(Runner& runner, const Survey& untuned, const std::vector<ir::Module>& modules,
                         const Settings& settings, ConfirmationPlan& plan) {
  for (const CapturedGroup& captured : untuned.captured)
    std::filesystem::remove(untuned.runs[captured.run].profile->groups[captured.group].capture->file);
  const Version placed{"with the placement", plan.untuned.executable, plan.scratch / "placement.db"};
  database::write_winners(placed.database, {&*plan.placement, 1});
  Survey survey = survey_program(runner, placed, settings);
  std::ranges::copy_if(survey.profile().groups, std::back_inserter(plan.host_loops),
                       [&](const runtime::LaunchGroup& group) {
                         return modules[group.id.kernel.module].regions[group.id.kernel.region].is_host_loop;
                       });
  return survey;
}

/// A host loop has no directive to tune.
void forget_directives(Finding& finding) {
  finding.standard = finding.baseline;
  for (Choice& finalist : finding.finalists) finalist.edits.reset();
  finding.notes.emplace_back("it is a host loop that the placement runs on the device");
}

}  // namespace

Tuning tune_program(const TuningJob& job, const database::Database& database, const Deadline& deadline,
                    Listener& listener) {
  const TemporaryFolder scratch("acctune-search");
  Runner runner(job.inputs, scratch.path(), listener);
  const Version untuned{"untuned", job.executable};

  listener.announce("Profiling");
  const Survey survey = survey_program(runner, untuned, job.settings);
  log_profile(survey.profile(), listener);
  const std::vector<ir::Module> modules = modules_of(survey.profile());
  PlacementSearch placement = search_placements(runner, untuned, survey, job.settings, scratch.path(),
                                                Deadline(job.settings.budget * kPlacementShare), listener);
  std::vector<ir::SourceFile> files = files_of(modules);
  files.insert(files.end(), placement.files.begin(), placement.files.end());
  // Of the runs that confirm, about one in three is untuned.
  const Microseconds run_time = placement.winner ? (survey.run_time + 2 * placement.run_time) / 3 : survey.run_time;
  ConfirmationPlan plan{untuned, job.meet_sources(files), database.winners(), scratch.path(),
                        affordable_rounds(job.settings, run_time)};
  adopt_placement(placement, plan);
  const bool offloads = placement.winner && placement.candidates[*placement.winner].placement.offloads;
  const Survey searched = offloads ? survey_host_loops(runner, survey, modules, job.settings, plan) : survey;
  const Microseconds confirmation_time = 1.1 * run_time * runs_to_confirm(plan.rounds) + job.build_time +
                                         2 * survey.profile().times.jit + job.settings.budget / 50;
  listener.log(fmt::format("keeping {:.1f} s for confirming, in {} rounds", seconds(confirmation_time), plan.rounds));

  Tuning tuning{.device = survey.profile().device, .left_out = searched.left_out, .placement = std::move(placement)};
  listener.announce(
      "Searching on " + tuning.device.key.name +
      (tuning.device.kind == runtime::DeviceKind::Multicore ? " (the multicore device: these are CPU times)" : ""));
  CompileQueue compiler(scratch.path(), tuning.device.target);
  Worker worker(job.worker_command);
  const Workshop workshop{job.settings,
                          database,
                          listener,
                          compiler,
                          worker,
                          tuning.findings,
                          compiler.compile_text(comparer_source(tuning.device.target)),
                          job.release};
  search_all(workshop, searched, modules, Deadline(deadline.left() - confirmation_time - job.vetting_time), tuning);
  worker.stop();
  compromise(tuning.findings, job.settings.least_gain);
  for (Finding& finding : tuning.findings)
    if (std::ranges::count(plan.host_loops, finding.group, &runtime::LaunchGroup::id) > 0) forget_directives(finding);

  if (job.vet_directives) job.vet_directives(tuning.findings, plan.statements);
  listener.announce("Confirming on the whole program");
  tuning.confirmation = confirm(runner, survey, plan, job.settings, deadline, tuning.findings);
  database.transaction([&] {
    for (const database::Winner& winner : tuning.confirmation.winners) database.add_winner(winner);
  });
  return tuning;
}

}  // namespace acctune::search
