#pragma once

#include <filesystem>

#include "cli/tune_sources.h"
#include "report/report.h"
#include "search/tuner.h"

namespace acctune::cli {

/// What the report says of the search and its confirmation.
report::Report report_of(const search::Tuning& tuning, const TunedSources& sources);

/// The table, on standard output.
void print_report(const report::Report& report);

/// Writes report.html, report.md and report.json, making the folder if need be.
void write_reports(const report::Report& report, const std::filesystem::path& folder);

/// Throws a UserError that names the folder and the cause.
void make_folder(const std::filesystem::path& folder);

}  // namespace acctune::cli
