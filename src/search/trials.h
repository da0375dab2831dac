// The schedules that one search may try, and what came of each.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "codegen/scheduling/cost_model.h"
#include "search/campaign.h"
#include "search/problem.h"
#include "search/refiner.h"
#include "search/stopping.h"
#include "search/strategy/strategy.h"

namespace acctune::search {

struct Entry {
  ir::Schedule schedule;
  std::string text;
  bool is_standard = false;
  double predicted_cost = 1;
  double bulk = 1;  ///< How many copies of its innermost statements it asks the compiler for, at most.
  std::optional<database::Trial> trial;
  bool is_claimed = false;    ///< Proposed, or waiting to be.
  bool is_measured = false;   ///< In this run, and so on this input.
  bool is_duplicate = false;  ///< It makes the same launch as another, whose result it has.
  std::string binary;
  double error = 0;  ///< See Reply.

  bool is_verified() const { return trial && trial->verdict == database::Verdict::Verified; }
  Variant variant() const { return {text, binary}; }
};

/// Entries are numbered: the baseline is 0, and after the pool come schedules from elsewhere.
class Trials {
 public:
  /// Takes up this release's earlier trials of the problem, so that none is repeated. With `fast_math` all that it
  /// proposes uses that, but for the standard schedules; without, none does.
  Trials(const Campaign& campaign, const Problem& problem, std::vector<Candidate> pool, bool fast_math,
         std::optional<Roofline> roofline);
  Trials(const Trials&) = delete;
  Trials& operator=(const Trials&) = delete;

  Entry& operator[](size_t entry) { return entries_[entry]; }
  size_t pool_size() const { return pool_size_; }
  /// Duplicates are not counted.
  size_t count() const { return count_; }

  /// Nullopt if the schedule is illegal, or has fast math that this search may not use.
  std::optional<size_t> entry_for(const ir::Schedule& schedule);

  /// The next to try: first what won elsewhere, then the choices of the strategy and the refiner in turns.
  /// Nullopt if none is left, if enough have been tried, or if the search has stopped gaining.
  std::optional<size_t> propose();
  /// The batch takes too long to compile: nothing as bulky as its bulkiest will be proposed again.
  void avoid_bulk_of(const std::vector<size_t>& batch);
  /// Why propose() has ended.
  std::string why_ended() const { return reason_to_stop().value_or("every schedule was tried"); }

  void record(size_t entry, database::Verdict verdict, Microseconds time, std::string detail);
  /// The entry gets the result of `twin`, now or when that has one.
  void record_duplicate(size_t entry, size_t twin);
  /// Writes the new trials to the database.
  void save();

  /// As codegen::directives_for, which would list all the standard schedules again for each call.
  std::optional<ir::DirectiveEdits> directives_for(const ir::Schedule& schedule);

  /// The verified entries, fastest first, and each before its duplicates.
  std::vector<size_t> ranking() const;
  Microseconds best_time(bool standard_only) const { return progress_.best(standard_only); }

 private:
  size_t enter(const Candidate& candidate);
  /// The schedule's entry, if it is legal and was neither tried nor claimed before.
  std::optional<size_t> claim(const ir::Schedule& schedule);
  std::optional<size_t> next_warm_start(std::deque<std::string>& texts);
  std::optional<std::string> reason_to_stop() const;
  std::optional<size_t> choose();
  bool is_eligible(size_t entry) const;
  std::vector<size_t> leaders() const;
  bool makes_small_moves() const { return campaign_.settings.strategy == "gaussian-process"; }
  /// The strategy's choice among the leaders' neighbours.
  std::optional<size_t> choose_nearby();
  std::optional<size_t> choose_from_pool(bool standard_only);
  /// The refiner's.
  std::optional<size_t> choose_neighbour();
  /// The fastest of one of the families behind the leader's, each in turn; or none.
  std::vector<size_t> next_outsider() const;
  std::optional<size_t> refine(std::span<const size_t> centres);
  std::optional<double> predict(const ir::Schedule& schedule) const;
  void take_in(size_t entry, database::Trial trial);
  void recall_trials();

  const Campaign& campaign_;
  const Problem& problem_;
  bool fast_math_;
  size_t pool_size_;
  std::unique_ptr<Strategy> strategy_;
  codegen::LoopTree tree_{problem_.situation()};
  codegen::CostModel model_{tree_};
  Refiner refiner_;
  Progress progress_;
  std::vector<codegen::StandardSchedule> standard_;  ///< Listed when first needed.
  std::deque<Entry> entries_;
  std::map<std::string, size_t> by_text_;
  std::map<size_t, std::vector<size_t>> neighbours_;  ///< Of those that have led.
  std::deque<std::string> own_warm_starts_;
  std::deque<std::string> similar_warm_starts_;
  std::multimap<size_t, size_t> waiting_duplicates_;  ///< By their twin.
  std::vector<database::Trial> unsaved_;
  double bulk_limit_ = std::numeric_limits<double>::infinity();
  size_t count_ = 0;
  size_t claimed_ = 1;  ///< The count, once all that was proposed has a result.
  size_t proposals_ = 0;
};

}  // namespace acctune::search
