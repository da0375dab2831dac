#include "cli/db.h"

#include <algorithm>
#include <fstream>
#include <map>

#include <fmt/core.h>

#include "database/exchange.h"
#include "database/t4.h"
#include "report/render.h"
#include "support/error.h"
#include "support/files.h"
#include "support/terminal.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;
using database::Database;
using database::Winner;
using report::format_time;

constexpr size_t kShownHash = 12;

struct Record {
  database::Key key;
  std::optional<Winner> winner;  ///< A search that was interrupted leaves only trials.
};

std::vector<Record> records_of(const Database& database) {
  std::map<database::Key, Winner> winners;
  for (const Winner& winner : database.winners()) winners.emplace(winner.key, winner);
  std::vector<Record> records;
  for (const database::Key& key : database.keys()) {
    const auto found = winners.find(key);
    records.push_back({key, found == winners.end() ? std::nullopt : std::optional(found->second)});
  }
  std::ranges::sort(records, {},
                    [](const Record& record) { return std::pair(record.winner.value_or(Winner()).place, record.key); });
  return records;
}

void print_table(const std::vector<report::Row>& rows, std::string_view indent = "") {
  fmt::print("{}", report::left_aligned(rows, indent));
}

bool is_named(const Record& record, const std::string& name) {
  const std::string place = fs::path(name).filename();
  return record.key.region.starts_with(name) ||
         (record.winner && (record.winner->place == place || record.winner->place.starts_with(place + ':')));
}

/// Throws UserError if a name is given and fits none.
std::vector<Record> records_named(const Database& source, const fs::path& file, const std::string& name) {
  std::vector<Record> records = records_of(source);
  std::erase_if(records, [&](const Record& record) { return !is_named(record, name); });
  if (records.empty() && !name.empty()) {
    throw UserError(fmt::format("{} has no record of '{}'", file.string(), name), "see 'acctune db list'");
  }
  return records;
}

database::WinnerFilter exact_unless(bool fast_math) {
  return [fast_math](const Winner& winner) {
    if (fast_math || !database::uses_fast_math(winner)) return true;
    fmt::print(stderr, "The winner of {} uses fast math, and was left out; --fast-math takes it.\n",
               printable(winner.place));
    return false;
  };
}

void show(const Database& database, const Record& record) {
  fmt::print("{} on {}, shape {}\n", printable(record.key.region), printable(record.key.device.name),
             database::shape_text(record.key.shape));
  if (const auto& winner = record.winner) {
    print_table({{"Place", winner->place, ""},
                 {"Untuned", format_time(winner->untuned_time), ""},
                 {"Best", format_time(winner->time), winner->schedule},
                 {"Standard", format_time(winner->standard_time), winner->standard_schedule}},
                "  ");
  }
  std::vector<database::Trial> trials = database.trials(record.key);
  std::ranges::sort(trials, {}, [](const database::Trial& trial) { return std::pair(trial.verdict, trial.time); });
  std::vector<report::Row> rows = {{"Trial", "Time", "Schedule", ""}};
  for (const database::Trial& trial : trials) {
    rows.push_back({std::string(to_string(trial.verdict)), format_time(trial.time), trial.schedule,
                    trial.detail.substr(0, trial.detail.find('\n'))});
  }
  if (!trials.empty()) print_table(rows, "  ");
}

/// Empty unless it is a regular file.
std::string start_of(const fs::path& file) {
  if (std::error_code absent; !fs::is_regular_file(file, absent)) return {};
  std::string start(64, '\0');
  start.resize(std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return start;
}

/// Of any program and any release, whole or damaged.
bool is_sqlite_file(const fs::path& file) { return start_of(file).starts_with("SQLite format 3"); }

/// Both formats begin with the version of their schema.
void require_replaceable_by_export(const fs::path& file) {
  if (is_sqlite_file(file)) {
    throw UserError(fmt::format("the export would overwrite the database {}", file.string()),
                    fmt::format("FILE is where the text goes; to export that database, give --db {}", file.string()));
  }
  if (const std::string start = start_of(file);
      start.empty() || (start.starts_with('{') && start.find("\"schema") != std::string::npos))
    return;
  throw UserError(fmt::format("the export would overwrite {}, which is not an earlier export", file.string()),
                  "FILE is where the text goes; --region picks the records of one source");
}

/// Keeps all of the additions or none. A missing database is made only once they are known to succeed, since removing
/// it afterwards could lose what another process has written meanwhile.
void add_to(const fs::path& database, const std::function<void(const Database&)>& add) {
  if (std::error_code absent; fs::exists(database, absent)) {
    const Database target(database, Database::IfMissing::Create);
    target.require_whole();
    target.transaction([&] { add(target); });
    return;
  }
  const TemporaryFolder folder;
  const Database draft(folder.path() / "draft.db", Database::IfMissing::Create);
  draft.transaction([&] { add(draft); });
  Database(database, Database::IfMissing::Create).merge(draft);
}

}  // namespace

void db_list(const fs::path& database) {
  const Database source(database, Database::IfMissing::Fail);
  std::vector<report::Row> rows = {{"Place", "Region", "Device", "Shape", "Untuned", "Best", "Trials", "Schedule"}};
  for (const auto& [key, found] : records_of(source)) {
    const Winner winner = found.value_or(Winner{.place = "-", .schedule = "-"});
    rows.push_back({winner.place, key.region.substr(0, kShownHash), key.device.name, database::shape_text(key.shape),
                    format_time(winner.untuned_time), format_time(winner.time),
                    std::to_string(source.trials(key).size()), winner.schedule});
  }
  print_table(rows);
}

void db_show(const fs::path& database, const std::string& region) {
  const Database source(database, Database::IfMissing::Fail);
  size_t shown = 0;
  for (const Record& record : records_named(source, database, region)) {
    if (shown++ > 0) fmt::print("\n");
    show(source, record);
  }
}

void db_export(const fs::path& database, const fs::path& file, ExportFormat format, const std::string& region) {
  require_replaceable_by_export(file);
  const Database source(database, Database::IfMissing::Fail);
  std::vector<database::Key> keys;
  for (const Record& record : records_named(source, database, region)) keys.push_back(record.key);
  std::ranges::sort(keys);
  const std::string text =
      format == ExportFormat::T4 ? database::export_t4(source, keys) : database::export_json(source, keys);
  file.empty() ? fmt::print("{}", text) : write_file(file, text);
}

void db_import(const fs::path& database, std::span<const fs::path> files, bool fast_math) {
  add_to(database, [&](const Database& target) {
    for (const fs::path& file : files) {
      if (is_sqlite_file(file)) {
        throw UserError(fmt::format("cannot import {}: it is a database, not an export", file.string()),
                        "'acctune db merge' adds databases");
      }
      database::import_json(target, read_file(file), file.string(), exact_unless(fast_math));
    }
  });
}

void db_merge(const fs::path& database, std::span<const fs::path> others, bool fast_math) {
  add_to(database, [&](const Database& target) {
    for (const fs::path& other : others) {
      std::error_code absent;
      if (!fs::equivalent(database, other, absent))
        target.merge(Database(other, Database::IfMissing::Fail), exact_unless(fast_math));
    }
  });
}

void db_prune(const fs::path& database, const fs::path& file) {
  const Database source(database, Database::IfMissing::Fail);
  const fs::path& target = file.empty() ? database : file;
  std::vector<Winner> winners;
  const auto prune = [&] {
    winners = source.winners();
    database::write_winners(target, winners);
  };
  if (fs::exists(target)) {
    // Opening it refuses a file that is not ours to replace. Its lock keeps a writer's journal away from the new file.
    const Database replaced(target, Database::IfMissing::Fail);
    replaced.transaction([&] {
      if (!fs::equivalent(database, target) && !replaced.holds_only_winners()) {
        throw UserError(
            fmt::format("the winners of {} would replace {}, which holds trials or runs", database.string(),
                        file.string()),
            fmt::format("to prune that file, run 'acctune db prune --db {}'; to replace it, remove it first",
                        file.string()));
      }
      prune();
    });
  } else {
    prune();
  }
  fmt::print("{} holds {} winner{} and no trials.\n", target.string(), winners.size(), winners.size() == 1 ? "" : "s");
}

}  // namespace acctune::cli
