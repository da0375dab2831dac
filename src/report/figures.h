// The wording and the figures that the terminal and the page share.
#pragma once

#include <string>
#include <vector>

#include "report/report.h"

namespace acctune::report {

/// Three significant digits in a fitting unit, such as "12.3 ms".
std::string format_time(Microseconds time);
std::string format_bytes(Bytes bytes);
/// Such as "2.41x".
std::string format_speed_up(Microseconds before, Microseconds after);

bool is_verified(const Report& report);
std::string device_label(const Report& report);
std::string place_of(const Region& region);
/// Its place, with its size if the report has it at several.
std::string label_of(const Region& region, const Report& report);

using Row = std::vector<std::string>;

/// The `most` regions that take longest over all their launches, in the report's order.
std::vector<const Region*> longest_regions(const Report& report, size_t most);

/// The headings, a row for each of the `most` longest regions, and the whole program's.
std::vector<Row> time_table(const Report& report, size_t most);

/// It was searched, or runs otherwise now.
bool is_tuned(const Region& region);

/// The notes on the regions that `wanted` picks, each after its place. One that many regions share is given once.
std::vector<std::string> region_notes(const Report& report, bool (*wanted)(const Region&));

/// Sentences on what was checked and moved, and on how the times were taken.
std::vector<std::string> summary(const Report& report);

}  // namespace acctune::report
