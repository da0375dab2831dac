// The page's pictures. Those of a region are empty if it lacks their figures.
#pragma once

#include "report/page/markup.h"
#include "report/report.h"

namespace acctune::report {

/// Bars for each version of the program, cut into kernels, transfers, host and start-up.
Markup spending_chart(const Report& report);

/// A launch's time in each version.
Markup launch_chart(const Region& region);

/// Operations a second against operations a byte, under the device's two limits.
Markup roofline_chart(const Region& region);

/// Every trial's time, and the best so far.
Markup search_chart(const Region& region);

/// A bar that fills `share`, from 0 to 1, of its box.
Markup bar(std::string_view style, double share);

}  // namespace acctune::report
