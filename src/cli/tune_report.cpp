#include "cli/tune_report.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "cli/placement_report.h"
#include "report/reasons.h"
#include "report/render.h"
#include "support/files.h"
#include "support/terminal.h"

namespace acctune::cli {
namespace {

using runtime::LaunchGroup;
using search::Finding;

/// The group as a version ran it. With the same schedule, a difference in time would only be noise.
const LaunchGroup& counterpart(const LaunchGroup& untuned, const std::map<runtime::GroupId, LaunchGroup>& groups) {
  const auto found = groups.find(untuned.id);
  return found == groups.end() || found->second.schedule == untuned.schedule ? untuned : found->second;
}

/// The hunks, without the names of their files.
std::string diff_of(const ir::DirectiveEdits& edits, const TunedSources& sources) {
  const std::string patch = report::to_patch(sources.rewrite({&edits, 1}, {}));
  return patch.empty() ? patch : patch.substr(patch.find("\n@@") + 1);
}

/// `searched` is a finding of the same kernel, if there is one.
std::vector<std::string> reasons_for(const report::Region& region, const ir::Shape& shape, const Finding* searched,
                                     const search::Tuning& tuning) {
  if (region.after >= region.before) return {};
  report::ScheduleChange change{.before = ir::parse_schedule(region.before_schedule),
                                .after = ir::parse_schedule(region.after_schedule),
                                .is_cpu = tuning.device.kind == runtime::DeviceKind::Multicore};
  for (const std::int64_t trips : shape) change.loops.push_back({.trips = trips});
  for (size_t id = 0; searched != nullptr && id < std::min(searched->loops.size(), shape.size()); ++id) {
    change.loops[id] = {searched->loops[id].counter, searched->loops[id].line, shape[id]};
  }
  return report::reasons_for(change);
}

report::Roofline roofline_of(const search::Roofline& roofline, const report::Region& region) {
  const auto per_second = [](double amount, Microseconds time) {
    return amount > 0 ? amount / search::seconds(time) : 0;
  };
  const auto share_of = [&](Microseconds time) { return time.count() > 0 ? roofline.floor() / time : 0; };
  return {.bytes = roofline.demand.bytes(),
          .operations = roofline.demand.operations(),
          .is_estimate = roofline.demand.is_estimate,
          .fits_cache = roofline.fits_cache,
          .bound = std::string(roofline.bound()),
          .floor = roofline.floor(),
          .bytes_per_second = per_second(roofline.demand.bytes(), roofline.memory),
          .operations_per_second = per_second(roofline.demand.operations(), roofline.compute),
          .before_share = share_of(region.before),
          .after_share = share_of(region.after)};
}

report::Region region_of(const LaunchGroup& before, const search::Tuning& tuning, const TunedSources& sources) {
  const LaunchGroup& after = counterpart(before, tuning.confirmation.groups.database);
  const LaunchGroup& directives = counterpart(before, tuning.confirmation.groups.directives);
  report::Region region{.file = before.file,
                        .line = before.line,
                        .name = before.name,
                        .shape = database::shape_text(before.shape),
                        .launches = before.launches,
                        .before = before.median,
                        .after = after.median,
                        .directives = directives.median,
                        .before_schedule = before.schedule,
                        .after_schedule = after.schedule,
                        .directives_schedule = directives.schedule};
  if (const auto why = tuning.left_out.find(before.id); why != tuning.left_out.end()) region.notes = {why->second};
  const auto first =
      std::ranges::find(tuning.findings, before.id.kernel, [](const Finding& found) { return found.group.kernel; });
  region.reasons = reasons_for(region, before.shape, first == tuning.findings.end() ? nullptr : &*first, tuning);
  if (first != tuning.findings.end() && first->standard.edits) region.diff = diff_of(*first->standard.edits, sources);
  const auto finding = std::ranges::find(tuning.findings, before.id, &Finding::group);
  if (finding == tuning.findings.end()) return region;
  region.shape = database::shape_text(finding->key.shape);
  region.trials = finding->trials;
  region.failed_trials = finding->failed_trials;
  region.notes = finding->notes;
  region.history = finding->history;
  if (const auto code = finding->code.find(after.schedule); code != finding->code.end()) region.code = code->second;
  region.search_end = finding->ending;
  if (finding->roofline) region.roofline = roofline_of(*finding->roofline, region);
  region.before_joules = finding->baseline.joules;
  region.after_joules = finding->best.joules;
  region.fast_math_error = finding->best.fast_math_error;
  return region;
}

/// A row for the longest group of each kernel, and for any other that was searched or runs otherwise now.
std::vector<report::Region> regions_of(const search::Tuning& tuning, const TunedSources& sources) {
  std::vector<const LaunchGroup*> groups;
  groups.reserve(tuning.confirmation.groups.untuned.size());
  for (const auto& [id, group] : tuning.confirmation.groups.untuned) groups.push_back(&group);
  std::ranges::sort(groups, std::greater(), &LaunchGroup::total);
  std::vector<report::Region> regions;
  std::set<runtime::KernelId> shown;
  for (const LaunchGroup* group : groups) {
    report::Region region = region_of(*group, tuning, sources);
    const bool is_longest = shown.insert(group->id.kernel).second;
    if (!is_longest && region.trials == 0) region.notes.clear();
    if (is_longest || region.trials > 0 || region.after_schedule != region.before_schedule)
      regions.push_back(std::move(region));
  }
  std::ranges::sort(regions, {},
                    [](const report::Region& region) { return std::tie(region.file, region.line, region.shape); });
  return regions;
}

std::vector<std::string> checks_of(const search::Tuning& tuning) {
  int variants = 0;
  int covered = 0;
  double rounding = 0;
  std::vector<std::string> coverages;
  for (const Finding& finding : tuning.findings) {
    variants += finding.compared_trials;
    if (finding.compared_trials > 0) rounding = std::max(rounding, finding.rounding);
    if (finding.sequential_coverage == 1) {
      ++covered;
    } else if (finding.sequential_coverage > 0) {
      coverages.push_back(
          fmt::format("{:.3g}% of the iterations of {}", 100 * finding.sequential_coverage, finding.place));
    }
  }
  if (covered > 0) coverages.push_back(fmt::format("100% of {} kernel{}", covered, covered == 1 ? "" : "s"));
  std::vector<std::string> checks;
  if (variants > 0) {
    checks.push_back(
        fmt::format("the data of {} variant{} with the baseline's, bit for bit{}", variants, variants == 1 ? "" : "s",
                    rounding > 0 ? fmt::format(" or, after a reduction, to within {:.1e}", rounding) : ""));
  }
  if (variants > 0 && std::ranges::any_of(tuning.findings, &Finding::tried_fast_math))
    checks.back() += ", but with fast math only to within check.fast_math_tolerance";
  if (!coverages.empty()) {
    checks.push_back(fmt::format("the baseline with sequential execution ({})", fmt::join(coverages, ", ")));
  }
  if (const size_t words = tuning.confirmation.compared_words; words > 0) {
    checks.push_back(fmt::format("the program's {} ({} word{})",
                                 tuning.confirmation.saw_the_end ? "exit status and output" : "first output", words,
                                 words == 1 ? "" : "s"));
  }
  return checks;
}

report::Times times_of(const search::ByVersion<Microseconds>& times) {
  return {times.untuned, times.database, times.directives};
}

/// `version` takes one version's figure from a ByVersion.
template <class Pick>
report::Breakdown breakdown_of(const search::Confirmation& confirmation, const Pick& version) {
  report::Breakdown spent{.kernels = version(confirmation.kernels), .start_up = version(confirmation.device_start)};
  for (const runtime::TransferSite& site : version(confirmation.transfers)) spent.transfers += site.time;
  // They were timed one by one, and may overlap in an ordinary run.
  if (const double excess = (spent.kernels + spent.transfers) / version(confirmation.active); excess > 1) {
    spent.kernels /= excess;
    spent.transfers /= excess;
  }
  spent.host = std::max(version(confirmation.wall) - spent.total(), Microseconds());
  return spent;
}

}  // namespace

report::Report report_of(const search::Tuning& tuning, const TunedSources& sources) {
  const search::Confirmation& confirmation = tuning.confirmation;
  report::Report report{.device = tuning.device.key.name,
                        .is_cpu = tuning.device.kind == runtime::DeviceKind::Multicore,
                        .compared = checks_of(tuning),
                        .program = times_of(confirmation.active),
                        .wall = times_of(confirmation.wall),
                        .runs = confirmation.rounds,
                        .transferred_before = confirmation.transferred.untuned,
                        .transferred_after = confirmation.transferred.database,
                        .regions = regions_of(tuning, sources),
                        .notes = confirmation.notes};
  const auto& runs = confirmation.active_runs;
  report.samples = {runs.untuned, runs.database, runs.directives};
  report.spent_before = breakdown_of(confirmation, [](const auto& figures) { return figures.untuned; });
  report.spent_after = breakdown_of(confirmation, [](const auto& figures) { return figures.database; });
  report.spent_directives = breakdown_of(confirmation, [](const auto& figures) { return figures.directives; });
  report_placement(tuning, report);
  // An order-dependent kernel is checked by the output alone.
  const bool has_unchecked_change =
      confirmation.compared_words == 0 && std::ranges::any_of(tuning.findings, [](const Finding& finding) {
        return finding.is_order_dependent && finding.best.schedule != finding.baseline.schedule;
      });
  report.verified = confirmation.agrees && !report.compared.empty() && !has_unchecked_change;
  if (confirmation.agrees && confirmation.compared_words == 0) {
    report.notes.emplace_back("The program printed nothing that could be compared.");
  }
  return report;
}

void print_report(const report::Report& report) {
  const std::string table = highlighted(report::to_table(report), "NOT VERIFIED", Colour::Red, stdout);
  fmt::print("{}", highlighted(table, "Verified", Colour::Green, stdout));
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw UserError(fmt::format("cannot make the folder {}: {}", folder.string(), error.message()));
}

void write_reports(const report::Report& report, const std::filesystem::path& folder) {
  make_folder(folder);
  write_file(folder / "report.html", report::to_html(report));
  write_file(folder / "report.md", report::to_markdown(report));
  write_file(folder / "report.json", report::to_json(report));
}

}  // namespace acctune::cli
