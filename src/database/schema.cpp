#include "database/schema.h"

#include <fmt/core.h>

#include "support/error.h"

namespace acctune::database {
namespace {

constexpr int kApplicationId = 0x61636374;  // "acct"

constexpr std::string_view kTables = R"(
CREATE TABLE problems (
  problem INTEGER PRIMARY KEY,
  region TEXT NOT NULL, device TEXT NOT NULL, architecture TEXT NOT NULL, shape TEXT NOT NULL,
  UNIQUE (region, device, architecture, shape));
CREATE TABLE winners (
  problem INTEGER PRIMARY KEY REFERENCES problems,
  place TEXT NOT NULL, schedule TEXT NOT NULL, time_us REAL NOT NULL,
  standard_schedule TEXT NOT NULL, standard_us REAL NOT NULL, untuned_us REAL NOT NULL, tuned_at INTEGER NOT NULL);
CREATE TABLE trials (
  problem INTEGER NOT NULL REFERENCES problems,
  release TEXT NOT NULL, schedule TEXT NOT NULL, verdict TEXT NOT NULL, time_us REAL NOT NULL, detail TEXT NOT NULL,
  PRIMARY KEY (problem, release, schedule)) WITHOUT ROWID;
CREATE TABLE runs (
  run INTEGER PRIMARY KEY,
  command TEXT NOT NULL, device TEXT NOT NULL, finished_at INTEGER NOT NULL, report TEXT NOT NULL,
  UNIQUE (command, device));
CREATE TABLE sources (
  run INTEGER NOT NULL REFERENCES runs,
  path TEXT NOT NULL, absolute_path TEXT NOT NULL, hash TEXT NOT NULL, rewritten TEXT NOT NULL);
)";

}  // namespace

bool has_schema(const Connection& connection) {
  std::int64_t application = 0;
  std::int64_t version = 0;
  std::int64_t objects = 0;
  // One statement sees one state of a file that another process may be creating.
  connection.query(
      "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
      "FROM pragma_application_id, pragma_user_version",
      {}, [&](Row& row) {
        application = row.integer();
        version = row.integer();
        objects = row.integer();
      });
  // SQLite takes a file of one byte for an empty one.
  std::error_code no_file;
  if (application == 0 && objects == 0 && std::filesystem::file_size(connection.file(), no_file) != 1) return false;
  const std::string file = connection.file().string();
  if (application != kApplicationId) throw UserError(fmt::format("{} is not a tuning database", file));
  if (version > kSchemaVersion) {
    throw UserError(fmt::format("the tuning database {} has format {}, but this release reads only up to {}", file,
                                version, kSchemaVersion),
                    "Use a newer acctune, or another database.");
  }
  return true;
}

void ensure_schema(const Connection& connection) {
  if (has_schema(connection)) return;
  connection.transaction([&] {
    if (has_schema(connection)) return;
    connection.script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {};{}", kApplicationId,
                                  kSchemaVersion, kTables));
  });
}

Key read_key(Row& row) { return {row.text(), {row.text(), row.text()}, parse_shape(row.text())}; }

}  // namespace acctune::database
