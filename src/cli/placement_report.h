#pragma once

#include "report/report.h"
#include "search/tuner.h"

namespace acctune::cli {

/// Adds the plan, the transfer sites and the advice.
void report_placement(const search::Tuning& tuning, report::Report& report);

}  // namespace acctune::cli
