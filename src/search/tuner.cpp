#include "search/tuner.h"

#include <algorithm>
#include <ctime>

#include <fmt/core.h>

#include "search/problem.h"
#include "search/replay/energy_meter.h"
#include "search/search_all.h"

namespace acctune::search {
namespace {

/// Of the budget, for confirming, unless one round alone takes more.
constexpr double kConfirmationShare = 0.25;
constexpr double kPlacementShare = 0.2;
/// The search gets this much even if the program's runs then overrun the budget.
constexpr double kLeastSearchShare = 0.25;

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

void require_energy_meter(const runtime::DeviceInfo& device) {
  if (device.kind != runtime::DeviceKind::Nvidia) throw UserError("energy can be measured only on an nvidia device");
  const EnergyMeter meter(device.number);
}

std::string announcement(const runtime::DeviceInfo& device, size_t count) {
  return fmt::format(
      "Searching on {}{}{}", count > 1 ? fmt::format("{} x ", count) : "", device.key.name,
      device.kind == runtime::DeviceKind::Multicore ? " (the multicore device: these are CPU times)" : "");
}

std::vector<std::string> unused_rules(const Settings& settings, const runtime::Profile& profile) {
  std::vector<std::string> notes;
  for (const RegionRule& rule : settings.region_rules) {
    const auto is_covered = [&](const runtime::LaunchGroup& group) { return rule.covers(group.file, group.line); };
    if (std::ranges::none_of(profile.groups, is_covered))
      notes.push_back(to_string(rule.position) + ": the program launched no kernel at this place.");
  }
  return notes;
}

/// A program that is tuned without fast math must not come by it through the record of another size or device.
/// Gives those records their standard schedules, which are exact, and returns them.
std::vector<database::Winner> retire_fast_math(std::span<database::Winner> winners, const runtime::Profile& profile,
                                               const Settings& settings) {
  std::vector<database::Winner> retired;
  for (database::Winner& winner : winners) {
    if (settings.fast_math || !database::uses_fast_math(winner) ||
        winner.key.device.architecture != profile.device.key.architecture ||
        std::ranges::count(profile.groups, winner.key.region, &runtime::LaunchGroup::hash) == 0)
      continue;
    winner.schedule = winner.standard_schedule;
    winner.time = winner.standard_time;
    winner.tuned_at = std::max<database::Timestamp>(winner.tuned_at, std::time(nullptr));
    retired.push_back(winner);
  }
  return retired;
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

Tuning tune_program(const TuningJob& job, const Cluster& cluster, const database::Database& database,
                    const Deadline& deadline, Listener& listener) {
  const Settings& settings = job.settings;
  Runner runner(job.inputs, job.launcher, settings, job.scratch, listener);
  const Version untuned{"untuned", job.executable};

  listener.announce("Profiling");
  const Survey survey = survey_program(runner, untuned, settings);
  log_profile(survey.profile(), listener);
  if (settings.saves_energy) require_energy_meter(survey.profile().device);
  const std::vector<ir::Module> modules = modules_of(survey.profile());
  // A plan may put copies off until after the point where a run is cut, so such a run can neither time nor check it.
  PlacementSearch placement = runner.cuts_runs()
                                  ? PlacementSearch()
                                  : search_placements(runner, untuned, survey, settings, job.scratch,
                                                      Deadline(settings.budget * kPlacementShare), listener);
  std::vector<ir::SourceFile> files = files_of(modules);
  files.insert(files.end(), placement.files.begin(), placement.files.end());
  // Of the runs that confirm, about one in three is untuned.
  const Microseconds run_time = placement.winner ? (survey.run_time + 2 * placement.run_time) / 3 : survey.run_time;
  ConfirmationPlan plan{untuned, job.meet_sources(files), database.winners(), job.scratch,
                        affordable_rounds(settings, run_time)};
  const std::vector<database::Winner> retired = retire_fast_math(plan.other_winners, survey.profile(), settings);
  adopt_placement(placement, plan);
  const bool offloads = placement.winner && placement.candidates[*placement.winner].placement.offloads;
  const Survey searched = offloads ? survey_host_loops(runner, survey, modules, settings, plan) : survey;
  const Microseconds confirmation_time =
      run_time * runs_to_confirm(plan.rounds) + job.build_time + 2 * survey.profile().times.jit + settings.budget / 40;
  listener.log(fmt::format("keeping {:.1f} s for confirming, in {} rounds", seconds(confirmation_time), plan.rounds));

  Tuning tuning{.device = survey.profile().device, .left_out = searched.left_out, .placement = std::move(placement)};
  {
    const Deadline end_of_search(
        std::max(deadline.left() - confirmation_time - job.vetting_time, settings.budget * kLeastSearchShare));
    Workshop workshop(cluster.sites(tuning.device), tuning.device, job.scratch, listener);
    listener.announce(announcement(tuning.device, workshop.stations().size()));
    const Campaign campaign{settings, database, listener, workshop, tuning.findings, plan.other_winners, job.release};
    search_all(campaign, searched, modules, end_of_search, tuning.findings, tuning.left_out);
  }
  compromise(tuning.findings, settings.least_gain);
  for (Finding& finding : tuning.findings)
    if (std::ranges::count(plan.host_loops, finding.group, &runtime::LaunchGroup::id) > 0) forget_directives(finding);

  if (job.vet_directives) job.vet_directives(tuning.findings, plan.statements);
  listener.announce("Confirming on the whole program");
  tuning.confirmation = confirm(runner, survey, plan, settings, deadline, tuning.findings);
  std::ranges::move(runner.limitations(), std::back_inserter(tuning.confirmation.notes));
  std::ranges::move(unused_rules(settings, survey.profile()), std::back_inserter(tuning.confirmation.notes));
  database.transaction([&] {
    for (const database::Winner& winner : retired) database.add_winner(winner);
    for (const database::Winner& winner : tuning.confirmation.winners) database.add_winner(winner);
  });
  return tuning;
}

}  // namespace acctune::search
