#include "search/profiling.h"

#include <elf.h>

#include <algorithm>

#include <fmt/core.h>

#include "support/files.h"

namespace acctune::search {
namespace {

using runtime::LaunchGroup;

/// Of the budget, for capturing launches before it is known which ones matter.
constexpr double kCaptureShare = 0.15;

void require_launches(const ProgramRun& run, const Version& version) {
  if (run.outcome.signal != 0 || (!run.profile && !run.outcome.succeeded())) {
    throw UserError("the untuned program failed with " + describe_failure(run.outcome));
  }
  if (run.profile && !run.profile->groups.empty()) return;
  if (const std::string bytes = read_file(version.executable);
      !run.profile && bytes.starts_with(ELFMAG) && bytes.find("libacctune.so") == std::string::npos) {
    throw UserError(fmt::format("{} launched no kernel: it has no OpenACC directive, or was not built with acctune",
                                version.executable.filename().string()),
                    "Build it with acctune-cc, acctune-c++ or acctune-fc as its compiler.");
  }
  throw UserError(
      fmt::format("{} launched no kernel, so there is nothing to tune", version.executable.filename().string()),
      "It must be built with acctune, reach a compute construct on this input, and end by exit or return.");
}

/// The longest groups, as far as they matter to their input and the settings allow.
std::vector<const LaunchGroup*> worth_tuning(const runtime::Profile& profile, const Settings& settings) {
  std::vector<const LaunchGroup*> groups;
  std::map<size_t, Microseconds> input_times;
  for (const LaunchGroup& group : profile.groups) {
    groups.push_back(&group);
    input_times[group.id.input] += group.total;
  }
  std::ranges::sort(groups, std::greater(), &LaunchGroup::total);
  std::vector<const LaunchGroup*> chosen;
  std::map<std::pair<runtime::KernelId, size_t>, size_t> shapes;
  for (const LaunchGroup* group : groups) {
    const runtime::GroupId& id = group->id;
    const RegionRule* rule = rule_for(settings, group->file, group->line);
    if (rule != nullptr && rule->pin.empty()) continue;
    const bool matters =
        rule != nullptr || chosen.empty() || group->total >= input_times[id.input] * settings.least_share;
    if (matters && ++shapes[{id.kernel, id.input}] <= settings.shapes) chosen.push_back(group);
  }
  return chosen;
}

/// A request for the groups that have no capture yet. Captures of other groups make room.
runtime::ProfileRequest request_missing(const runtime::Profile& profile, const std::vector<const LaunchGroup*>& groups,
                                        const Settings& settings) {
  Bytes held;
  for (const LaunchGroup& group : profile.groups) {
    if (!group.capture) continue;
    if (std::ranges::count(groups, &group) > 0) {
      held += group.footprint;
    } else {
      std::filesystem::remove(group.capture->file);
    }
  }
  runtime::ProfileRequest request{.times_launches = true};
  for (const LaunchGroup* group : groups) {
    if (group->capture || !group->obstacle.empty()) continue;
    if (group != groups.front() && held + group->footprint > settings.capture_limit) continue;
    held += group->footprint;
    request.wanted.push_back(group->id);
    request.fixed_addresses = request.fixed_addresses || group->needs_fixed_addresses;
  }
  return request;
}

std::optional<CapturedGroup> find_capture(const std::vector<ProgramRun>& runs, const LaunchGroup& wanted) {
  for (size_t run = 0; run < runs.size(); ++run) {
    const std::vector<LaunchGroup>& groups = runs[run].profile->groups;
    const auto found = std::ranges::find(groups, wanted.id, &LaunchGroup::id);
    if (found != groups.end() && found->capture) {
      return CapturedGroup{run, static_cast<size_t>(found - groups.begin()), wanted.total};
    }
  }
  return std::nullopt;
}

}  // namespace

Survey survey_program(Runner& runner, const Version& untuned, const Settings& settings) {
  Survey survey;
  survey.runs.reserve(2);  // `groups` points into the first.
  const ProgramRun& first =
      survey.runs.emplace_back(runner.run(untuned, {.times_launches = true,
                                                    .captures_per_kernel = settings.shapes,
                                                    .capture_limit = settings.capture_limit,
                                                    .capture_time = settings.budget * kCaptureShare}));
  require_launches(first, untuned);
  survey.run_time = first.wall - first.profile->capture_time - first.profile->times.jit;

  const std::vector<const LaunchGroup*> groups = worth_tuning(*first.profile, settings);
  const runtime::ProfileRequest missing = request_missing(*first.profile, groups, settings);
  // A status other than 0 may be what the program always ends with, or a failure. A second run tells.
  if (!missing.wanted.empty() || first.outcome.exit_status != 0) {
    const ProgramRun& second = survey.runs.emplace_back(runner.run(untuned, missing));
    require_steady(first.outcome, second.outcome);
    require_launches(second, untuned);
  }

  for (const LaunchGroup& group : first.profile->groups) {
    const RegionRule* rule = rule_for(settings, group.file, group.line);
    if (rule != nullptr && rule->pin.empty()) survey.left_out[group.id] = "skipped by " + to_string(rule->position);
  }
  for (const LaunchGroup* group : groups) {
    const std::vector<LaunchGroup>& last_groups = survey.runs.back().profile->groups;
    const auto last = std::ranges::find(last_groups, group->id, &LaunchGroup::id);
    const std::string& obstacle = last != last_groups.end() ? last->obstacle : group->obstacle;
    if (const auto captured = find_capture(survey.runs, *group)) {
      survey.captured.push_back(*captured);
    } else if (!obstacle.empty()) {
      survey.left_out[group->id] = "not tuned: " + obstacle;
    } else {
      survey.left_out[group->id] = std::ranges::count(missing.wanted, group->id) > 0
                                       ? "not tuned: the program did not launch it again at this size"
                                       : "not tuned: its data does not fit in the setting search.capture_gb";
    }
  }
  return survey;
}

}  // namespace acctune::search
