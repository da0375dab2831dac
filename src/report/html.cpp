#include <algorithm>

#include <fmt/core.h>

#include "report/figures.h"
#include "report/render.h"
#include "report/transfer_figures.h"

namespace acctune::report {
namespace {

constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>acctune report</title>
<style>
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; display: block; overflow-x: auto; font-variant-numeric: tabular-nums; }
th, td { padding: .3rem .8rem; text-align: right; white-space: nowrap; border-bottom: 1px solid #8886; }
th:first-child, td:first-child { text-align: left; }
dt { font-weight: 600; }
dd, li, p { overflow-wrap: anywhere; }
pre { padding: .8rem; overflow-x: auto; background: #8882; }
ins, del { text-decoration: none; }
ins { background: #2a24; }
del { background: #e334; }
.bars { display: grid; grid-template-columns: auto 1fr auto; gap: .3rem .8rem; align-items: center; margin: 1rem 0; }
.bars div { height: 1rem; min-width: 2px; background: #3a7bd5; }
.bars div:first-of-type { background: #888; }
.bars data { text-align: right; font-variant-numeric: tabular-nums; }
</style>
</head>
<body>
)";

/// The only way that text gets into the page.
std::string element(std::string_view tag, std::string_view text) {
  std::string html = fmt::format("<{}>", tag);
  for (const char letter : text) {
    switch (letter) {
      case '&': html += "&amp;"; break;
      case '<': html += "&lt;"; break;
      case '>': html += "&gt;"; break;
      case '\r': break;
      default: html += letter;
    }
  }
  return html + fmt::format("</{}>", tag);
}

std::string list(const std::vector<std::string>& items) {
  std::string html;
  for (const std::string& item : items) html += element("li", item) + '\n';
  return items.empty() ? html : "<ul>\n" + html + "</ul>\n";
}

std::string table(const std::vector<Row>& rows) {
  std::string html = "<table>\n";
  for (const Row& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) html += element(&row == &rows.front() ? "th" : "td", cell);
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

std::string bars(const Times& times) {
  const Microseconds longest = std::max({times.before, times.after, times.directives});
  std::string html;
  const auto add = [&](std::string_view version, Microseconds time) {
    if (time.count() <= 0) return;
    html += fmt::format(R"({}<div style="width: {:.1f}%"></div><data value="{}">{}</data>)", element("span", version),
                        100 * (time / longest), time.count(), format_time(time)) +
            '\n';
  };
  add("Before", times.before);
  add("Database", times.after);
  add("Directives", times.directives);
  return "<div class=\"bars\">\n" + html + "</div>\n";
}

std::string headline(const Report& report) {
  const Times& times = report.program;
  const bool has_gain = times.after.count() > 0 && times.before / times.after >= 1.005;
  return fmt::format("{}, {}", has_gain ? format_speed_up(times.before, times.after) + " as fast" : "No gain",
                     is_verified(report) ? "verified" : "NOT VERIFIED");
}

std::string section(const Region& region) {
  std::string html = element("h3", fmt::format("{}:{} ({})", region.file, region.line, region.name)) + '\n';
  html += bars({region.before, region.after, region.directives}) + "<dl>\n";
  const auto define = [&](std::string_view term, const std::string& value) {
    if (!value.empty()) html += element("dt", term) + "<dd>" + element("code", value) + "</dd>\n";
  };
  define("Problem shape", region.shape);
  define("Schedule before", region.before_schedule);
  define("Schedule in the database", region.after_schedule);
  define("Schedule in the directives", region.directives_schedule);
  define("Trials", fmt::format("{}, of which {} failed", region.trials, region.failed_trials));
  return html + "</dl>\n" + list(region.notes);
}

std::string coloured(std::string_view patch) {
  std::string html = "<pre>";
  while (!patch.empty()) {
    const std::string_view line = patch.substr(0, patch.find('\n'));
    std::string_view tag = "span";
    if (line.starts_with('+')) tag = "ins";
    if (line.starts_with('-')) tag = "del";
    html += element(tag, line) + '\n';
    patch.remove_prefix(std::min(line.size() + 1, patch.size()));
  }
  return html + "</pre>\n";
}

}  // namespace

std::string to_html(const Report& report) {
  std::string html(kHead);
  html += element("h1", headline(report)) + '\n';
  html += "<p>" + element("code", report.command) + element("span", " on " + device_label(report)) + "</p>\n";
  html += bars(report.program) + table(time_table(report)) + list(summary(report)) + list(report.notes);
  if (!report.transfer_sites.empty()) {
    html += element("h2", "Transfers") + '\n' + list(placement_summary(report));
    html += table(transfer_table(report, report.transfer_sites.size()));
  }
  html += element("h2", "Directives") + '\n';
  html += report.patch.empty() ? element("p", "No directive changed.") + '\n' : coloured(report.patch);
  html += element("h2", "Regions") + '\n';
  for (const Region& region : report.regions) html += section(region);
  return html + "</body>\n</html>\n";
}

}  // namespace acctune::report
