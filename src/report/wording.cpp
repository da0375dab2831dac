#include "report/wording.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "report/speed_up.h"

namespace acctune::report {
namespace {

bool has_gain(const Times& times) { return times.after.count() > 0 && times.before / times.after >= 1.005; }

std::string factor(double ratio) { return fmt::format("{:.{}f}×", ratio, ratio < 9.995 ? 2 : 1); }

std::string share_of_limit(const Roofline& roofline) {
  const std::string_view bound = roofline.is_estimate ? "at most " : "";
  const std::string after = fmt::format("{:.0f}%", 100 * roofline.after_share);
  const std::string before = fmt::format("{:.0f}%", 100 * roofline.before_share);
  return fmt::format("It reaches {}{} of that limit{}.", bound, after, after == before ? "" : ", from " + before);
}

}  // namespace

std::string with_prefix(double value) {
  constexpr std::array kPrefixes = {"", "k", "M", "G", "T", "P"};
  size_t prefix = 0;
  for (; value >= 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) value /= 1000;
  return fmt::format("{:.3g} {}", value, kPrefixes.at(prefix));
}

std::string page_time(Microseconds time) {
  std::string text = format_time(time);
  return text.ends_with("us") ? text.replace(text.size() - 2, 1, "µ") : text;
}

std::string page_speed_up(Microseconds before, Microseconds after) {
  return before.count() > 0 && after.count() > 0 ? factor(before / after) : "-";
}

std::string headline(const Report& report) {
  return has_gain(report.program) ? factor(report.program.before / report.program.after) + " as fast" : "No gain";
}

std::string uncertainty(const Report& report) {
  const Samples& samples = report.samples;
  if (report.program.after == report.program.before) return "Nothing that was tried beat the program as it is written.";
  const std::optional<Interval> interval = speed_up_interval(samples.before, samples.after);
  if (!interval) return "Too few runs to give the uncertainty; a larger budget allows more.";
  return fmt::format("Between {} and {} with {:.0f}% confidence, from {} untuned and {} tuned runs.{}",
                     factor(interval->low), factor(interval->high), std::floor(100 * interval->confidence + 1e-9),
                     samples.before.size(), samples.after.size(),
                     interval->low <= 1 && has_gain(report.program) ? " The gain may be noise." : "");
}

std::array<VersionTimes, 3> versions_of(const Report& report) {
  return {{{"Untuned", report.program.before, report.spent_before},
           {"With the database", report.program.after, report.spent_after},
           {"With the patch alone", report.program.directives, report.spent_directives}}};
}

std::vector<Row> spending_table(const Report& report) {
  if (report.spent_before.total().count() <= 0) return {};
  std::vector<Row> rows = {{"Version", "Kernels", "Transfers", "Host", "Start-up", "Total"}};
  for (const auto& [name, program, spent] : versions_of(report)) {
    rows.push_back({std::string(name), page_time(spent.kernels), page_time(spent.transfers), page_time(spent.host),
                    page_time(spent.start_up), page_time(spent.total())});
  }
  return rows;
}

std::string roofline_sentence(const Roofline& roofline) {
  std::string limit = "The cost of a launch";
  if (roofline.bound == "memory") {
    limit = fmt::format("{} bandwidth, measured at {}B/s,", roofline.fits_cache ? "Cache" : "Memory",
                        with_prefix(roofline.bytes_per_second));
  } else if (roofline.bound == "compute") {
    limit = fmt::format("Arithmetic, measured at {}op/s,", with_prefix(roofline.operations_per_second));
  }
  return fmt::format("A launch moves {}{}B and does {}op. {} allows no less than {}. {}",
                     roofline.is_estimate ? "up to " : "", with_prefix(roofline.bytes),
                     with_prefix(roofline.operations), limit, page_time(roofline.floor), share_of_limit(roofline));
}

std::string search_sentence(const Region& region) {
  return fmt::format("{} {}{}{}.", region.trials, region.trials == 1 ? "schedule was tried" : "schedules were tried",
                     region.failed_trials > 0 ? fmt::format(", of which {} failed", region.failed_trials) : "",
                     region.search_end.empty() ? "" : ". The search ended: " + region.search_end);
}

std::vector<const Region*> longest_first(const Report& report) {
  std::vector<const Region*> regions;
  regions.reserve(report.regions.size());
  for (const Region& region : report.regions) regions.push_back(&region);
  std::ranges::sort(regions, {},
                    [](const Region* region) { return std::pair(-region->before * region->launches, region); });
  return regions;
}

std::vector<const Region*> tuned_regions(const Report& report) {
  std::vector<const Region*> regions = longest_first(report);
  std::erase_if(regions, [](const Region* region) { return !is_tuned(*region); });
  return regions;
}

std::vector<std::string> untuned_notes(const Report& report) {
  return region_notes(report, [](const Region& region) { return !is_tuned(region); });
}

std::vector<std::string> remarks_on(const Region& region) {
  std::vector<std::string> remarks;
  if (region.before_joules > 0) {
    remarks.push_back(
        fmt::format("A launch takes {:.3g} J, from {:.3g} J.", region.after_joules, region.before_joules));
  }
  if (region.fast_math_error) {
    remarks.push_back(fmt::format("Fast math changed its results by a relative {:.1e}.", *region.fast_math_error));
  }
  remarks.insert(remarks.end(), region.notes.begin(), region.notes.end());
  return remarks;
}

std::vector<Fact> schedules_of(const Region& region) {
  return {{"Untuned", region.before_schedule},
          {"In the database", region.after_schedule},
          {"In the patch", region.directives_schedule}};
}

std::string advice_sentence(const Advice& advice) {
  return fmt::format(
      "may save about {}{}: on this input, {} copied data that had not changed. It is not in the patch because of {}: "
      "{}.",
      format_time(advice.gain), advice.is_in_database ? ", as the database does already" : "", advice.transfer,
      advice.blocked_at, advice.reason);
}

std::vector<Row> other_compiler_table(const Report& report) {
  std::vector<Row> rows = {{"Build", "Wall time", "Verdict"}};
  for (const OtherBuild& build : report.other_builds)
    rows.push_back({build.change, format_time(build.wall), build.verdict});
  return rows;
}

}  // namespace acctune::report
