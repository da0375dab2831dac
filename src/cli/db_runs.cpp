// Hands back a finished tuning run again, from the database.
#include <algorithm>

#include <fmt/core.h>

#include "cli/db.h"
#include "cli/tune_report.h"
#include "report/render.h"
#include "report/write_back.h"
#include "support/files.h"

namespace acctune::cli {
namespace {

database::Run find_run(const StoredRun& wanted) {
  const std::vector<database::Run> runs =
      database::Database(wanted.database, database::Database::IfMissing::Fail).runs();
  if (runs.empty()) {
    throw UserError(fmt::format("{} holds no finished tuning run", wanted.database.string()),
                    "Only `acctune tune` stores one; db import and db prune keep none.");
  }
  std::string known;
  for (const database::Run& run : runs) {
    if (run.command.find(wanted.command) != std::string::npos) return run;
    known += "\n  " + run.command;
  }
  throw UserError(fmt::format("no tuned command holds '{}'", wanted.command), "The database has:" + known);
}

}  // namespace

void apply_again(const StoredRun& run, bool write) {
  std::vector<ir::SourceFile> files;
  std::vector<std::string> texts;
  for (const auto& [file, text] : find_run(run).sources) {
    if (text.empty() || read_file(file.absolute_path) == text) continue;
    files.push_back(file);
    texts.push_back(text);
  }
  report::Rewrite rewrite = report::rewrite_sources(files, {});
  for (size_t index = 0; index < texts.size(); ++index) rewrite.files.at(index).after = texts[index];
  if (files.empty()) fmt::print(stderr, "There is nothing to change in the sources.\n");
  write ? report::write_in_place(rewrite) : fmt::print("{}", report::to_patch(rewrite));
}

void report_again(const StoredRun& run, ReportFormat format, const std::filesystem::path& out) {
  const report::Report report = report::from_json(find_run(run).report);
  if (!out.empty()) write_reports(report, out);
  switch (format) {
    case ReportFormat::Text: print_report(report); break;
    case ReportFormat::Markdown: fmt::print("{}", report::to_markdown(report)); break;
    case ReportFormat::Html: fmt::print("{}", report::to_html(report)); break;
    case ReportFormat::Json: fmt::print("{}", report::to_json(report)); break;
  }
}

}  // namespace acctune::cli
