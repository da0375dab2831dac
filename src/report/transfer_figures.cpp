#include "report/transfer_figures.h"

#include <algorithm>
#include <filesystem>
#include <utility>

#include <fmt/core.h>

#include "report/wording.h"

namespace acctune::report {

std::string transfer_name(const TransferSite& site) {
  const std::string file = std::filesystem::path(site.file).filename();
  return fmt::format("{}{} to the {}", site.line > 0 ? fmt::format("{}:{} ", file, site.line) : "",
                     site.name.empty() ? "data" : site.name, site.to_device ? "device" : "host");
}

std::vector<Row> transfer_table(const Report& report, size_t most) {
  const auto weight = [](const TransferSite& site) { return std::max(site.before.time, site.after.time); };
  std::vector<Row> rows{{"Transfer", "Before", "Time", "Database", "Time"}};
  for (const TransferSite& site : report.transfer_sites) {
    const auto longer = std::ranges::count_if(report.transfer_sites,
                                              [&](const TransferSite& other) { return weight(other) > weight(site); });
    if (std::cmp_greater_equal(longer, most)) continue;
    Row& row = rows.emplace_back(Row{transfer_name(site)});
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
    sentences.push_back(fmt::format("{}:{}: advice: '{}' here {}", advice.file, advice.line, advice.directive,
                                    advice_sentence(advice)));
  }
  return sentences;
}

}  // namespace acctune::report
