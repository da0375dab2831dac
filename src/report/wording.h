// The sentences and tables that the page and the Markdown report share.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "report/figures.h"

namespace acctune::report {

/// As the terminal's, with the signs that it may lack.
std::string page_time(Microseconds time);
std::string page_speed_up(Microseconds before, Microseconds after);

/// Such as "2.41× as fast", or "No gain".
std::string headline(const Report& report);

/// How sure the headline is.
std::string uncertainty(const Report& report);

struct VersionTimes {
  std::string_view name;
  Microseconds program{};
  Breakdown spent;
};

/// Untuned, with the database, and with the patch alone.
std::array<VersionTimes, 3> versions_of(const Report& report);

/// The headings, and a row for each version. Empty for a stored report that has no such figures.
std::vector<Row> spending_table(const Report& report);
constexpr std::string_view kSpendingMethod =
    "Wall time, without compiling kernels. Kernels and transfers come from a run that timed each one alone; the host "
    "has the rest.";

/// Where the region stands against the device's limits.
std::string roofline_sentence(const Roofline& roofline);
std::string search_sentence(const Region& region);

std::vector<const Region*> longest_first(const Report& report);

/// Of those, the ones that are tuned.
std::vector<const Region*> tuned_regions(const Report& report);
/// The notes on the others.
std::vector<std::string> untuned_notes(const Report& report);

/// What was measured beside time, and the region's notes.
std::vector<std::string> remarks_on(const Region& region);
std::vector<Fact> schedules_of(const Region& region);

/// What would be gained, and what stands in the way.
std::string advice_sentence(const Advice& advice);

/// The headings, and a row for each build.
std::vector<Row> other_compiler_table(const Report& report);

/// Such as "1.23 G", for a unit to follow.
std::string with_prefix(double value);

}  // namespace acctune::report
