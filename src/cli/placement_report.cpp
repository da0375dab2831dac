#include "cli/placement_report.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cli/fortran/flags.h"

namespace acctune::cli {
namespace {

using runtime::TransferSite;

/// Of the program's time, what a piece of advice must be able to save.
constexpr double kLeastAdvisedShare = 0.01;

std::string place_of(const Position& position) { return fmt::format("{}:{}", position.file.path(), position.line); }

std::vector<report::TransferSite> sites_of(const search::Confirmation& confirmation) {
  std::map<std::tuple<std::string, int, std::string, bool>, report::TransferSite> sites;
  const auto add = [&](const std::vector<TransferSite>& measured, report::Copies report::TransferSite::* version) {
    for (const TransferSite& site : measured) {
      const bool to_device = site.direction == runtime::Direction::ToDevice;
      report::Copies& copies =
          sites.try_emplace({site.file, site.line, site.name, to_device}, site.file, site.line, site.name, to_device)
              .first->second.*
          version;
      copies.count += site.count;
      copies.bytes += site.bytes;
      copies.time += site.time;
    }
  };
  add(confirmation.transfers.untuned, &report::TransferSite::before);
  add(confirmation.transfers.database, &report::TransferSite::after);
  std::vector<report::TransferSite> all;
  all.reserve(sites.size());
  for (const auto& [key, site] : sites) all.push_back(site);
  return all;
}

/// The share of a site's time that went on copies which moved nothing new.
Microseconds wasted_at(const std::vector<TransferSite>& sites, const analysis::Refusal& refusal) {
  Microseconds time{};
  for (const TransferSite& site : sites) {
    if (site.file == refusal.directive.file.path() && site.line == refusal.directive.line && site.name == refusal.item)
      time += site.time * (static_cast<double>(site.repeated.count()) / static_cast<double>(site.bytes.count()));
  }
  return time;
}

/// The refusals that one data region would settle.
report::Advice advice_for(std::span<const analysis::Refusal> refusals, const search::Confirmation& confirmation) {
  const analysis::Refusal& first = refusals.front();
  report::Advice advice{.file = first.around.file.path(),
                        .line = first.around.line,
                        .transfer = place_of(first.directive),
                        .blocked_at = place_of(first.obstacle.position),
                        .reason = first.obstacle.reason};
  std::set<std::string> sections;
  std::set<std::pair<std::string, std::string>> counted;
  Microseconds left{};
  for (const analysis::Refusal& refusal : refusals) {
    sections.insert(refusal.section);
    if (!counted.emplace(place_of(refusal.directive), refusal.item).second) continue;
    advice.gain += wasted_at(confirmation.transfers.untuned, refusal);
    left += wasted_at(confirmation.transfers.database, refusal);
  }
  advice.directive = fmt::format("{} data copy({})", is_fortran({.path = advice.file}) ? "!$acc" : "#pragma acc",
                                 fmt::join(sections, ", "));
  advice.is_in_database = confirmation.has_plan && left < advice.gain / 2;
  return advice;
}

void add_advice(const search::Tuning& tuning, report::Report& report) {
  std::map<std::pair<std::string, std::string>, std::vector<analysis::Refusal>> groups;
  for (const analysis::Refusal& refusal : tuning.placement.refusals)
    groups[{place_of(refusal.around), place_of(refusal.obstacle.position)}].push_back(refusal);
  for (const auto& [places, refusals] : groups) {
    report::Advice advice = advice_for(refusals, tuning.confirmation);
    if (advice.gain > tuning.confirmation.active.untuned * kLeastAdvisedShare)
      report.advice.push_back(std::move(advice));
  }
}

}  // namespace

void report_placement(const search::Tuning& tuning, report::Report& report) {
  const search::PlacementSearch& search = tuning.placement;
  report.transfer_sites = sites_of(tuning.confirmation);
  add_advice(tuning, report);
  report.notes.insert(report.notes.end(), search.notes.begin(), search.notes.end());
  if (!tuning.confirmation.has_plan) return;
  report.placement = search.description;
  std::set<std::string> interruptions;
  for (const analysis::Obstacle& obstacle : search.interruptions) {
    const auto is_here = [&](const TransferSite& site) {
      return site.file == obstacle.position.file.path() && site.line == obstacle.position.line;
    };
    if (std::ranges::any_of(tuning.confirmation.transfers.database, is_here))
      interruptions.insert(
          fmt::format("{}: all data comes home here, since {}", place_of(obstacle.position), obstacle.reason));
  }
  report.notes.insert(report.notes.end(), interruptions.begin(), interruptions.end());
}

}  // namespace acctune::cli
