// The commands that work on a tuning database alone.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

namespace acctune::cli {

/// Prints a row for each record.
void db_list(const std::filesystem::path& database);

/// Prints the winners and trials of the records that `region` names: by "file", "file:line" or the start of a hash.
/// An empty one names them all.
void db_show(const std::filesystem::path& database, const std::string& region);

enum class ExportFormat : std::uint8_t { Json, T4 };

/// Writes the records that `region` names to `file`, or to standard output if that is empty.
void db_export(const std::filesystem::path& database, const std::filesystem::path& file, ExportFormat format,
               const std::string& region);

/// These two take winners that use fast math only with `fast_math`, since those change results.
void db_import(const std::filesystem::path& database, std::span<const std::filesystem::path> files, bool fast_math);
void db_merge(const std::filesystem::path& database, std::span<const std::filesystem::path> others, bool fast_math);

/// Writes a database of the winners alone to `file`, or over `database` if that is empty.
void db_prune(const std::filesystem::path& database, const std::filesystem::path& file);

/// Names a finished tuning run.
struct StoredRun {
  std::filesystem::path database = "acctune.db";
  std::string command;  ///< A part of the tuned command line. The newest run that has it is taken.
};

/// Prints the run's patch or, with `write`, applies it to the sources.
void apply_again(const StoredRun& run, bool write);

enum class ReportFormat : std::uint8_t { Text, Markdown, Html, Json };

/// Prints the run's report and, unless `out` is empty, writes its files there.
void report_again(const StoredRun& run, ReportFormat format, const std::filesystem::path& out);

}  // namespace acctune::cli
