#include <fmt/format.h>

#include "report/page/charts.h"
#include "report/page/regions.h"
#include "report/page/tables.h"
#include "report/page_assets.h"
#include "report/render.h"
#include "report/transfer_figures.h"
#include "report/wording.h"

namespace acctune::report {
namespace {

/// The policy keeps the page from loading anything, whatever it holds.
constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)";

Markup section(std::string_view title, const Markup& content) {
  return content.html().empty() ? content : element("section", element("h2", title) + content) + "\n";
}

Markup tile(std::string_view name, const std::string& value, const std::string& remark) {
  return element("div", styled("span", "quiet", name) + element("b", value) + styled("span", "quiet", remark));
}

Markup header(const Report& report) {
  const Markup verdict = is_verified(report) ? styled("span", "badge good", "Results verified")
                                             : styled("span", "badge bad", "NOT VERIFIED");
  Markup tiles;
  for (const VersionTimes& version : versions_of(report)) {
    tiles += tile(
        version.name, page_time(version.program),
        tiles.html().empty() ? "as it is written" : page_speed_up(report.program.before, version.program) + " as fast");
  }
  tiles +=
      tile("Data copied", format_bytes(report.transferred_after),
           report.transferred_after == report.transferred_before ? "as before"
                                                                 : "from " + format_bytes(report.transferred_before));
  return element("header",
                 styled("p", "subject", element("code", report.command) + " on " + device_label(report)) +
                     styled("div", "headline", element("h1", headline(report)) + verdict) +
                     styled("p", "quiet", "From the first OpenACC operation to the last. " + uncertainty(report)) +
                     styled("div", "tiles", tiles));
}

Markup spending(const Report& report) {
  const std::vector<Row> rows = spending_table(report);
  if (rows.empty()) return {};
  return spending_chart(report) +
         folded("Figures", plain_table("figures", rows) + styled("p", "quiet", kSpendingMethod));
}

Markup advice(const Report& report) {
  Markup cards;
  for (const Advice& advice : report.advice) {
    cards +=
        styled("article", "advice",
               element("h3", fmt::format("{}:{}", advice.file, advice.line)) +
                   element("pre", element("code", advice.directive)) + element("p", "This " + advice_sentence(advice)));
  }
  return cards;
}

Markup transfers(const Report& report) {
  if (report.transfer_sites.empty()) return {};
  std::vector<std::vector<Cell>> rows;
  for (const TransferSite& site : report.transfer_sites) {
    std::vector<Cell>& row = rows.emplace_back(std::vector<Cell>{{transfer_name(site)}});
    for (const Copies& copies : {site.before, site.after}) {
      row.push_back({copies.count > 0 ? std::to_string(copies.count) : "-", copies.count});
      row.push_back({copies.count > 0 ? format_bytes(copies.bytes) : "-", copies.bytes.count()});
      row.push_back({page_time(copies.time), copies.time.count()});
    }
  }
  return (report.placement.empty() ? Markup() : element("p", fmt::format("With the database, {}.", report.placement))) +
         sortable_table("transfer-table",
                        {"Transfer", "Copies before", "Bytes", "Time", "Copies after", "Bytes", "Time"}, rows);
}

Markup other_compiler(const Report& report) {
  if (report.other_builds.empty()) return {};
  return element("p", "The patch holds only what was right and no slower when built with " +
                          element("code", report.other_compiler) + ".") +
         plain_table("words", other_compiler_table(report));
}

}  // namespace

std::string to_html(const Report& report) {
  const Markup content =
      header(report) + section("Where the time went", spending(report)) +
      section("Regions", region_table(report) +
                             styled("p", "quiet", "Times are for one launch. A click on a heading sorts.") +
                             bullet_list(untuned_notes(report))) +
      section("Advice", advice(report)) + section("Region by region", region_cards(report)) +
      section("Transfers", transfers(report)) +
      section("Patch", report.patch.empty() ? element("p", "No directive changed.") : diff_block(report.patch)) +
      section("With your compiler", other_compiler(report)) +
      section("Checks and notes", bullet_list(summary(report)) + bullet_list(report.notes)) +
      section("Set-up", report.setup.empty() ? Markup() : fact_list(report.setup));
  return (Markup::verbatim(kHead) + element("title", fmt::format("acctune: {}, {}", report.command, headline(report))) +
          element("style", Markup::verbatim(kPageStyle)) + element("main", content) +
          element("script", Markup::verbatim(kPageScript)) + Markup::verbatim("\n</html>\n"))
      .html();
}

}  // namespace acctune::report
