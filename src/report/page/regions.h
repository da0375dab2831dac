#pragma once

#include "report/page/markup.h"
#include "report/report.h"

namespace acctune::report {

/// A row for each region, the longest first, with a link to its card if it has one.
Markup region_table(const Report& report);

/// A card for each region that was tuned: what changed, why it is faster, and how it was found.
Markup region_cards(const Report& report);

}  // namespace acctune::report
