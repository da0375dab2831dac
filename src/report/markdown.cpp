#include <algorithm>

#include <fmt/core.h>

#include "report/render.h"
#include "report/transfer_figures.h"
#include "report/wording.h"
#include "support/terminal.h"

namespace acctune::report {
namespace {

/// Outside a code block, the only way that text gets into the document. It stays on one line.
std::string plain(std::string_view text) {
  constexpr std::string_view kMarks = "\\`*_[]<>&|~$#!@";
  std::string escaped;
  for (const char letter : printable(text)) {
    if (kMarks.find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter == '\n' ? ' ' : letter;
  }
  return escaped;
}

/// The fence is longer than any inside.
std::string code_block(std::string_view language, std::string text) {
  std::erase(text, '\r');
  std::string fence = "```";
  while (text.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}{1}\n{2}{3}{0}\n\n", fence, language, printable(text), text.ends_with('\n') ? "" : "\n");
}

std::string heading(size_t level, std::string_view text) {
  return std::string(level, '#') + ' ' + plain(text) + "\n\n";
}

std::string paragraph(std::string_view text) { return plain(text) + "\n\n"; }

std::string list(const std::vector<std::string>& items) {
  std::string text;
  for (const std::string& item : items) text += "- " + plain(item) + '\n';
  return items.empty() ? text : text + '\n';
}

std::string table(const std::vector<Row>& rows, std::string_view alignment = "--:") {
  std::string text;
  for (const Row& row : rows) {
    for (const std::string& cell : row) text += "| " + plain(cell) + ' ';
    text += "|\n";
    if (&row != &rows.front()) continue;
    text += "|---|";
    for (size_t column = 1; column < row.size(); ++column) text += fmt::format("{}|", alignment);
    text += '\n';
  }
  return text + '\n';
}

std::string fact_table(Row headings, const std::vector<Fact>& facts) {
  std::vector<Row> rows = {std::move(headings)};
  for (const Fact& fact : facts) rows.push_back({fact.name, fact.value});
  return table(rows, "---");
}

std::string section(const Region& region) {
  std::string text = heading(3, fmt::format("{}: {}", place_of(region), format_speed_up(region.before, region.after)));
  text += list(region.reasons);
  if (!region.diff.empty()) text += code_block("diff", region.diff);
  if (region.roofline) text += paragraph(roofline_sentence(*region.roofline));
  if (region.trials > 0) text += paragraph(search_sentence(region));
  return text + fact_table({"Version", "Schedule"}, schedules_of(region)) + list(remarks_on(region));
}

}  // namespace

std::string to_markdown(const Report& report) {
  std::string text =
      heading(1, fmt::format("{}, {}", headline(report), is_verified(report) ? "verified" : "NOT VERIFIED"));
  text += code_block("", report.command);
  text += paragraph(fmt::format("On {}. {}", device_label(report), uncertainty(report))) +
          table(time_table(report, report.regions.size()));
  if (const std::vector<Row> rows = spending_table(report); !rows.empty()) {
    text += heading(2, "Where the time went") + table(rows) + paragraph(kSpendingMethod);
  }
  if (!report.transfer_sites.empty()) {
    text += heading(2, "Transfers") + table(transfer_table(report, report.transfer_sites.size()));
    text += list(placement_summary(report));
  }
  text += heading(2, "Regions") + list(untuned_notes(report));
  for (const Region* region : tuned_regions(report)) text += section(*region);
  text += heading(2, "Patch") +
          (report.patch.empty() ? paragraph("No directive changed.") : code_block("diff", report.patch));
  if (!report.other_builds.empty()) {
    text += heading(2, "With " + report.other_compiler) + table(other_compiler_table(report), "---");
  }
  text += heading(2, "Checks and notes") + list(summary(report)) + list(report.notes);
  if (!report.setup.empty()) text += heading(2, "Set-up") + fact_table({"Part", "Was"}, report.setup);
  text.pop_back();
  return text;
}

}  // namespace acctune::report
