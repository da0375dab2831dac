#include "report/figures.h"

#include <algorithm>
#include <functional>
#include <map>

#include <fmt/format.h>

#include "support/position.h"

namespace acctune::report {
namespace {

std::string scaled(double value, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= 1000;
  const int decimals = *unit == "B" ? 0 : static_cast<int>(value < 99.95) + static_cast<int>(value < 9.995);
  return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

Row time_row(std::string name, std::string launches, const Times& times, std::string trials) {
  return {std::move(name),
          std::move(launches),
          format_time(times.before),
          format_time(times.after),
          format_speed_up(times.before, times.after),
          format_time(times.directives),
          format_speed_up(times.before, times.directives),
          std::move(trials)};
}

}  // namespace

std::string format_time(Microseconds time) { return time.count() > 0 ? scaled(time.count(), {"us", "ms", "s"}) : "-"; }

std::string format_bytes(Bytes bytes) {
  return scaled(static_cast<double>(bytes.count()), {"B", "kB", "MB", "GB", "TB"});
}

std::string format_speed_up(Microseconds before, Microseconds after) {
  return before.count() > 0 && after.count() > 0 ? fmt::format("{:.2f}x", before / after) : "-";
}

bool is_verified(const Report& report) { return report.verified && !report.compared.empty(); }

std::string device_label(const Report& report) {
  return report.is_cpu ? report.device + " (CPU times, not GPU times)" : report.device;
}

std::string place_of(const Region& region) { return short_place(region.file, region.line); }

std::string label_of(const Region& region, const Report& report) {
  const auto differs_in_size = [&](const Region& other) {
    return other.line == region.line && other.shape != region.shape && other.file == region.file;
  };
  return std::ranges::any_of(report.regions, differs_in_size) ? fmt::format("{} at {}", place_of(region), region.shape)
                                                              : place_of(region);
}

std::vector<const Region*> longest_regions(const Report& report, size_t most) {
  std::vector<const Region*> regions;
  regions.reserve(report.regions.size());
  for (const Region& region : report.regions) regions.push_back(&region);
  std::ranges::sort(regions, std::greater{}, [](const Region* region) {
    return std::max(region->before, region->after).count() * static_cast<double>(region->launches);
  });
  regions.resize(std::min(most, regions.size()));
  std::ranges::sort(regions);
  return regions;
}

std::vector<Row> time_table(const Report& report, size_t most) {
  std::vector<Row> rows = {{"Region", "Launches", "Before", "Database", "Gain", "Directives", "Gain", "Trials"}};
  for (const Region* region : longest_regions(report, most)) {
    rows.push_back(time_row(label_of(*region, report), std::to_string(region->launches),
                            {region->before, region->after, region->directives}, std::to_string(region->trials)));
  }
  rows.push_back(time_row("Program", "", report.program, ""));
  rows.push_back(time_row("Wall time", "", report.wall, ""));
  return rows;
}

bool is_tuned(const Region& region) { return region.trials > 0 || region.after_schedule != region.before_schedule; }

std::vector<std::string> region_notes(const Report& report, bool (*wanted)(const Region&)) {
  constexpr size_t kMostRepeats = 3;
  std::vector<std::pair<std::string, std::string>> all;
  std::map<std::string, std::vector<std::string>> places;
  for (const Region& region : report.regions) {
    if (!wanted(region)) continue;
    for (const std::string& note : region.notes) {
      all.emplace_back(label_of(region, report), note);
      places[note].push_back(all.back().first);
    }
  }
  std::vector<std::string> lines;
  for (const auto& [place, note] : all) {
    const auto shared = places.find(note);
    if (shared == places.end()) continue;
    if (shared->second.size() <= kMostRepeats) {
      lines.push_back(fmt::format("{}: {}", place, note));
    } else {
      lines.push_back(fmt::format("{} regions: {} ({})", shared->second.size(), note, fmt::join(shared->second, ", ")));
      places.erase(shared);
    }
  }
  return lines;
}

std::vector<std::string> summary(const Report& report) {
  std::vector<std::string> sentences;
  if (report.compared.empty()) {
    sentences.emplace_back("NOT VERIFIED: there was nothing to compare.");
  } else {
    sentences.push_back(fmt::format("{}: {}.", is_verified(report) ? "Verified" : "NOT VERIFIED, having compared",
                                    fmt::join(report.compared, "; ")));
  }
  sentences.push_back(fmt::format("Transfers: {} before, {} after.", format_bytes(report.transferred_before),
                                  format_bytes(report.transferred_after)));
  sentences.emplace_back("Regions are timed per launch; the program from its first OpenACC operation to its last.");
  sentences.push_back(fmt::format("Tuning took {}, with {} {} of each version.", format_time(report.tuning_time),
                                  report.runs, report.runs == 1 ? "run" : "runs"));
  return sentences;
}

}  // namespace acctune::report
