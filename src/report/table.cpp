#include <algorithm>

#include <fmt/core.h>

#include "report/figures.h"
#include "report/render.h"
#include "report/transfer_figures.h"
#include "report/wording.h"
#include "support/terminal.h"

namespace acctune::report {
namespace {

constexpr size_t kMostRegions = 20;
constexpr size_t kMostTransfers = 10;

std::vector<size_t> widths_of(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  return widths;
}

std::string aligned(const std::vector<Row>& rows) {
  const std::vector<size_t> widths = widths_of(rows);
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (size_t column = 1; column < row.size(); ++column) text += fmt::format("  {:>{}}", row[column], widths[column]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::vector<Row> roofline_table(const Report& report) {
  std::vector<Row> rows = {{"Roofline", "Bytes", "Operations", "Bound by", "Floor", "Before", "Database"}};
  for (const Region* region : longest_regions(report, kMostRegions)) {
    if (!region->roofline) continue;
    const Roofline& roofline = *region->roofline;
    const auto percent = [&](double share) {
      return fmt::format("{}{:.0f}%", roofline.is_estimate ? "~" : "", 100 * share);
    };
    const bool may_pass = roofline.fits_cache && roofline.bound == "memory";
    rows.push_back({label_of(*region, report), format_bytes(Bytes(static_cast<std::uint64_t>(roofline.bytes))),
                    fmt::format("{:.3g}", roofline.operations), may_pass ? "memory, unless cached" : roofline.bound,
                    format_time(roofline.floor), percent(roofline.before_share), percent(roofline.after_share)});
  }
  return rows;
}

}  // namespace

std::string left_aligned(const std::vector<Row>& rows, std::string_view indent) {
  const std::vector<size_t> widths = widths_of(rows);
  std::string text;
  for (const Row& row : rows) {
    text += indent;
    for (size_t column = 0; column < row.size(); ++column) text += fmt::format("{:{}}  ", row[column], widths[column]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return printable(text);
}

std::string to_table(const Report& report) {
  std::string text = fmt::format("Device: {}\n\n{}", device_label(report), aligned(time_table(report, kMostRegions)));
  if (report.regions.size() > kMostRegions) {
    text += fmt::format("These are the {} longest of {} regions. The report lists them all.\n", kMostRegions,
                        report.regions.size());
  }
  text += '\n';
  if (const std::vector<Row> rows = roofline_table(report); rows.size() > 1) text += aligned(rows) + '\n';
  if (!report.placement.empty() || !report.advice.empty())
    text += aligned(transfer_table(report, kMostTransfers)) + '\n';
  if (!report.other_builds.empty()) {
    text +=
        fmt::format("Built with {}:\n{}\n", report.other_compiler, left_aligned(other_compiler_table(report), "  "));
  }
  for (const std::string& sentence : summary(report)) text += sentence + '\n';
  for (const std::string& sentence : placement_summary(report)) text += sentence + '\n';
  for (const std::string& note : region_notes(report, [](const Region&) { return true; })) text += note + '\n';
  for (const Region& region : report.regions) {
    if (region.before_joules > 0)
      text += fmt::format("{}: {:.3g} J a launch, from {:.3g} J\n", place_of(region), region.after_joules,
                          region.before_joules);
    if (region.fast_math_error)
      text += fmt::format("{}: fast math changed its results by a relative {:.1e}\n", place_of(region),
                          *region.fast_math_error);
  }
  for (const std::string& note : report.notes) text += note + '\n';
  return printable(text);
}

}  // namespace acctune::report
