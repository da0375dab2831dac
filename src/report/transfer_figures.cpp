#include "report/transfer_figures.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

namespace acctune::report {

std::vector<Row> transfer_table(const Report& report, size_t most) {
  const auto weight = [](const TransferSite& site) { return std::max(site.before.time, site.after.time); };
  std::vector<Row> rows{{"Transfer", "Before", "Time", "Database", "Time"}};
  for (const TransferSite& site : report.transfer_sites) {
    const auto longer = std::ranges::count_if(report.transfer_sites,
                                              [&](const TransferSite& other) { return weight(other) > weight(site); });
    if (std::cmp_greater_equal(longer, most)) continue;
    const std::string place = site.line > 0 ? fmt::format("{}:{} ", site.file, site.line) : "";
    Row& row = rows.emplace_back(Row{fmt::format("{}{} to the {}", place, site.name.empty() ? "data" : site.name,
                                                 site.to_device ? "device" : "host")});
    for (const Copies& copies : {site.before, site.after}) {
      row.push_back(copies.count > 0 ? format_bytes(copies.bytes) : "-");
      row.push_back(copies.count > 0 ? format_time(copies.time) : "-");
    }
  }
  return rows;
}

std::vector<std::string> placement_summary(const Report& report) {
  std::vector<std::string> sentences;
  if (!report.placement.empty()) sentences.push_back(fmt::format("With the database, {}.", report.placement));
  for (const Advice& advice : report.advice) {
    sentences.push_back(
        fmt::format("{}:{}: advice: '{}' here may save about {}{}: on this input, {} copied data that had not changed. "
                    "It is not in the patch because of {}: {}.",
                    advice.file, advice.line, advice.directive, format_time(advice.gain),
                    advice.is_in_database ? ", as the database does already" : "", advice.transfer, advice.blocked_at,
                    advice.reason));
  }
  return sentences;
}

}  // namespace acctune::report
