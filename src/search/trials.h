// The schedules that one search may try, and what came of each.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <random>

#include "search/problem.h"
#include "search/strategy/strategy.h"
#include "search/workshop.h"

namespace acctune::search {

struct Entry {
  ir::Schedule schedule;
  std::string text;
  bool is_standard = false;
  std::optional<database::Trial> trial;
  bool is_claimed = false;   ///< Proposed, or waiting to be.
  bool is_measured = false;  ///< In this run, and so on this input.
  std::string binary;

  bool is_verified() const { return trial && trial->verdict == database::Verdict::Verified; }
};

/// Entries are numbered: the baseline is 0, and after the pool come schedules from elsewhere.
class Trials {
 public:
  /// Takes up this release's earlier trials of the problem, so that none is repeated.
  Trials(const Workshop& workshop, const Problem& problem, size_t pool_size);
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;

  Entry& operator[](size_t entry) { return entries_[entry]; }
  size_t pool_size() const { return pool_.size(); }
  size_t count() const { return count_; }
  size_t earlier_count() const { return earlier_count_; }

  /// The next to try: first what won at other shapes and on other devices, then the strategy's choice.
  /// Nullopt if none is left, if enough have been tried, or if the search has stopped gaining.
  std::optional<size_t> propose();
  /// The batch takes too long to compile: nothing as bulky as its bulkiest will be proposed again.
  void avoid_bulk_of(const std::vector<size_t>& batch);
  /// Why propose() has ended.
  std::string why_ended() const;

  void record(size_t entry, database::Verdict verdict, Microseconds time, std::string detail);
  /// Writes the new trials to the database.
  void save();

  /// As codegen::directives_for, which would list all the standard schedules again for each call.
  std::optional<ir::DirectiveEdits> directives_for(const ir::Schedule& schedule);

  /// The verified entries, fastest first.
  std::vector<size_t> ranking() const;
  Microseconds best_time(bool standard_only) const { return standard_only ? best_standard_ : best_; }

 private:
  std::optional<size_t> find_or_add(const std::string& text);
  /// The schedule's entry, if it is legal and was neither tried nor claimed before.
  std::optional<size_t> claim(const std::string& text);
  std::optional<size_t> choose();
  std::optional<size_t> choose_from_pool(bool standard_only);
  std::optional<size_t> choose_neighbour();
  void take_in(size_t entry, database::Trial trial);
  void recall_trials();
  void recall_findings();
  void recall_winners();
  void add_warm_start(const std::string& text);

  const Workshop& workshop_;
  const Problem& problem_;
  std::vector<Candidate> pool_;
  std::unique_ptr<Strategy> strategy_;
  std::vector<codegen::StandardSchedule> standard_;  ///< Listed when first needed.
  std::deque<Entry> entries_;
  std::map<std::string, size_t> by_text_;
  std::deque<size_t> warm_starts_;
  std::map<size_t, std::vector<ir::Schedule>> refined_;  ///< By entry: its neighbours that are still to be tried.
  std::mt19937_64 random_;
  std::vector<database::Trial> unsaved_;
  Microseconds best_ = Microseconds::max();
  Microseconds best_standard_ = Microseconds::max();
  Microseconds best_at_last_gain_ = Microseconds::max();
  Microseconds best_standard_at_last_gain_ = Microseconds::max();
  double bulk_limit_ = std::numeric_limits<double>::infinity();
  size_t count_ = 0;
  size_t earlier_count_ = 0;
  size_t proposals_ = 0;
  size_t last_gain_ = 0;
  size_t last_standard_gain_ = 0;
};

}  // namespace acctune::search
