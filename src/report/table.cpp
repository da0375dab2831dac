#include <algorithm>

#include <fmt/core.h>

#include "report/figures.h"
#include "report/render.h"
#include "report/transfer_figures.h"

namespace acctune::report {
namespace {

constexpr size_t kMostTransfers = 10;

std::string aligned(const std::vector<Row>& rows) {
  std::vector<size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (size_t column = 0; column < row.size(); ++column)
      widths[column] = std::max(widths[column], row[column].size());
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (size_t column = 1; column < row.size(); ++column) text += fmt::format("  {:>{}}", row[column], widths[column]);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string to_table(const Report& report) {
  std::string text = fmt::format("Device: {}\n\n{}\n", device_label(report), aligned(time_table(report)));
  if (!report.placement.empty() || !report.advice.empty())
    text += aligned(transfer_table(report, kMostTransfers)) + '\n';
  for (const std::string& sentence : summary(report)) text += sentence + '\n';
  for (const std::string& sentence : placement_summary(report)) text += sentence + '\n';
  for (const Region& region : report.regions) {
    for (const std::string& note : region.notes) text += fmt::format("{}: {}\n", place_of(region), note);
  }
  for (const std::string& note : report.notes) text += note + '\n';
  return text;
}

}  // namespace acctune::report
