// Takes schedules through generation, compilation and measurement, with many under way at once.
#pragma once

#include <deque>
#include <map>

#include "search/replay/bench.h"
#include "search/trials.h"

namespace acctune::search {

class Pipeline {
 public:
  /// Hears of each entry that was run or failed, with the bench that ran it. Duplicates go straight to `trials`.
  using OnResult = std::function<void(size_t entry, Reply reply, const Bench* bench)>;

  /// The benches must have been verified. `baseline` is entry 0 as it was compiled.
  Pipeline(const Problem& problem, Trials& trials, CompileQueue& compiler, std::vector<Bench*> benches,
           const CompileResult& baseline, OnResult on_result);

  /// An entry that has a result already is run again, even if it is a duplicate.
  void submit(std::span<const size_t> batch);
  /// Moves all along as far as it goes without waiting.
  void advance();
  /// Returns when advance() may have something to do.
  void wait() const;
  /// Until none is under way.
  void drain();
  /// Stops compiling. What is compiled is still measured if `keeps_compiled`, and what is being measured always is.
  void wind_down(bool keeps_compiled);

  size_t under_way() const;
  size_t duplicates() const { return duplicates_; }

 private:
  /// Whether the entry is the first with this code and its launch. If not, it is recorded as a duplicate.
  bool is_first(size_t entry, const std::string& code);
  void take_compiled();
  void serve_benches();

  const Problem& problem_;
  Trials& trials_;
  CompileQueue& compiler_;
  std::vector<Bench*> benches_;
  OnResult on_result_;
  std::map<size_t, std::string> launches_;  ///< By entry: what decides its launch, beside its code.
  std::map<std::string, size_t> by_launch_;
  size_t compiling_ = 0;
  std::deque<size_t> compiled_;
  std::map<const Bench*, size_t> measuring_;
  size_t duplicates_ = 0;
};

}  // namespace acctune::search
