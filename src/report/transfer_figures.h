// The wording of data placement that the terminal and the page share.
#pragma once

#include "report/figures.h"

namespace acctune::report {

/// Such as "cg.c:13 x to the device".
std::string transfer_name(const TransferSite& site);

/// The headings, and a row for each of the `most` sites that took longest, in the order of the source.
std::vector<Row> transfer_table(const Report& report, size_t most);

/// Sentences on the plan and the advice.
std::vector<std::string> placement_summary(const Report& report);

}  // namespace acctune::report
