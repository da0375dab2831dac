// The tuning database as the tuner and the `db` commands use it. Many processes may share one file.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "database/records.h"
#include "database/sqlite.h"

namespace acctune::database {

/// If unset, it admits all.
using WinnerFilter = std::function<bool(const Winner&)>;

/// Every member throws UserError if the file is no tuning database, is damaged, or comes from a newer release.
/// Such a file is never changed.
class Database {
 public:
  using IfMissing = Connection::IfMissing;

  Database(const std::filesystem::path& file, IfMissing if_missing);

  /// Reads all of the file, since damage may lie where nothing else looks until after it has written.
  void require_whole() const;

  /// Everything that has a trial or a winner, in order of key.
  std::vector<Key> keys() const;
  std::vector<Trial> trials(const Key& key) const;
  /// In order of key.
  std::vector<Winner> winners() const;
  /// The newest first.
  std::vector<Run> runs() const;
  /// It has no trials and no runs, as after pruning.
  bool holds_only_winners() const;

  /// Each replaces an earlier trial of its schedule by its release.
  void add_trials(const Key& key, std::span<const Trial> trials) const;
  /// Replaces the key's winner, unless that was tuned later.
  void add_winner(const Winner& winner) const;
  /// Replaces the run of the same command on the same device, unless that finished later.
  void add_run(const Run& run) const;
  /// Adds all that `other` holds, in one step, but for the winners that `admits` turns away.
  void merge(const Database& other, const WinnerFilter& admits = {}) const;
  /// Keeps all of `changes` or none.
  void transaction(const std::function<void()>& changes) const { connection_.transaction(changes); }

 private:
  std::int64_t add_problem(const Key& key) const;

  Connection connection_;
};

/// Replaces `file`, in one step, by a database that holds only `winners`.
void write_winners(const std::filesystem::path& file, std::span<const Winner> winners);

}  // namespace acctune::database
