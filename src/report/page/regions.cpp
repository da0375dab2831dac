#include "report/page/regions.h"

#include <fmt/format.h>

#include "report/page/charts.h"
#include "report/page/tables.h"
#include "report/wording.h"

namespace acctune::report {
namespace {

std::string anchor_of(const Region& region, const Report& report) {
  return fmt::format("region-{}", &region - report.regions.data() + 1);
}

Microseconds total_of(const Region& region) { return region.before * region.launches; }

Cell time_cell(Microseconds time) { return {page_time(time), time.count()}; }

Cell count_cell(std::int64_t count) { return {std::to_string(count), count}; }

Markup gain_of(Microseconds before, Microseconds after) {
  return styled("span", after < before / 1.005 ? "gain" : "quiet", page_speed_up(before, after));
}

Cell gain_cell(Microseconds before, Microseconds after) {
  return {gain_of(before, after), after.count() > 0 ? before / after : 0};
}

Cell limit_cell(const std::optional<Roofline>& roofline) {
  if (!roofline) return {"-", 0};
  return {fmt::format("{}{:.0f}%", roofline->is_estimate ? "≤ " : "", 100 * roofline->after_share),
          roofline->after_share};
}

Markup figure(std::string_view title, const Markup& chart, const std::string& caption) {
  return element("figure", element("h4", title) + chart + element("figcaption", caption));
}

Markup changes_of(const Region& region, bool has_patch) {
  if (region.after_schedule == region.before_schedule && region.diff.empty()) {
    return region.trials > 1 ? element("p", "No schedule was clearly faster, so it stays as it is written.") : Markup();
  }
  Markup changes;
  if (!region.reasons.empty()) changes += element("h4", "Why it is faster") + bullet_list(region.reasons);
  if (!region.diff.empty()) return changes + element("h4", "Directives") + diff_block(region.diff);
  if (region.directives_schedule != region.before_schedule && has_patch) return changes;
  return changes + styled("p", "quiet", "Its directives stay as they are; the database holds this schedule.");
}

Markup card(const Region& region, const Report& report) {
  Markup content = element("header", element("h3", place_of(region)) + gain_of(region.before, region.after));
  content += styled("p", "quiet",
                    fmt::format("Kernel {} in {}, size {}, {} {}", region.name, region.file, region.shape,
                                region.launches, region.launches == 1 ? "launch" : "launches"));
  content += launch_chart(region) + changes_of(region, !report.patch.empty());
  Markup figures;
  if (region.roofline) figures += figure("Roofline", roofline_chart(region), roofline_sentence(*region.roofline));
  if (region.trials > 0) figures += figure("Search", search_chart(region), search_sentence(region));
  content += styled("div", "pair", figures) + bullet_list(remarks_on(region));
  content += folded("Schedules", styled("div", "code", fact_list(schedules_of(region))));
  if (!region.code.empty()) {
    content += folded(report.is_cpu ? "Generated C++" : "Generated CUDA", element("pre", element("code", region.code)));
  }
  return element("article", {{"id", anchor_of(region, report)}}, content) + "\n";
}

}  // namespace

Markup region_table(const Report& report) {
  Microseconds all{};
  for (const Region& region : report.regions) all += total_of(region);
  std::vector<std::vector<Cell>> rows;
  for (const Region* region : longest_first(report)) {
    Markup place = place_of(*region);
    if (is_tuned(*region)) place = element("a", {{"href", '#' + anchor_of(*region, report)}}, place);
    const double share = all.count() > 0 ? total_of(*region) / all : 0;
    rows.push_back({{place},
                    {styled("div", "track whole", bar("kernels", share)) + fmt::format("{:.0f}%", 100 * share), share},
                    count_cell(region->launches),
                    time_cell(region->before),
                    time_cell(region->after),
                    gain_cell(region->before, region->after),
                    time_cell(region->directives),
                    gain_cell(region->before, region->directives),
                    limit_cell(region->roofline),
                    count_cell(region->trials)});
  }
  return sortable_table(
      "region-table",
      {"Region", "Share", "Launches", "Untuned", "Database", "Gain", "Patch", "Gain", "Of limit", "Trials"}, rows);
}

Markup region_cards(const Report& report) {
  Markup cards;
  for (const Region* region : tuned_regions(report)) cards += card(*region, report);
  return cards;
}

}  // namespace acctune::report
