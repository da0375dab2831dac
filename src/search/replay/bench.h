#pragma once

#include "search/problem.h"
#include "search/replay/worker.h"

namespace acctune::search {

/// A worker kept loaded with one captured launch: one that a variant took down is started and loaded again.
class Bench {
 public:
  /// Begins to load it.
  Bench(Worker& worker, Open open, const Problem& problem);

  /// Waits for the worker's answer to Open. Unless that is Verified, nothing else may be asked.
  const Reply& reference();

  /// `expected` is how long the request should take beyond a few launches of the baseline.
  /// These two throw UserError if the worker cannot be loaded again.
  void send(const Request& request, Microseconds expected = {});
  Reply ask(const Request& request, Microseconds expected = {});

  Worker& worker() const { return worker_; }
  std::string name() const;

 private:
  Worker& worker_;
  Open open_;
  Microseconds opening_patience_;
  Stopwatch age_;
  std::optional<Reply> reference_;
  Microseconds patience_{};
};

}  // namespace acctune::search
