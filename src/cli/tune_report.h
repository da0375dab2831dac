#pragma once

#include <filesystem>

#include "report/report.h"
#include "search/tuner.h"

namespace acctune::cli {

/// All of the report but the command, the tuning time and the patch.
report::Report report_of(const search::Tuning& tuning);

/// Writes report.html and report.json, making the folder if need be.
void write_reports(const report::Report& report, const std::filesystem::path& folder);

/// Throws a UserError that names the folder and the cause.
void make_folder(const std::filesystem::path& folder);

}  // namespace acctune::cli
