#pragma once

#include "search/replay/worker.h"

namespace acctune::search {

/// A worker kept loaded with one captured launch: one that a variant took down is started and loaded again.
class Bench {
 public:
  /// `launch_time` is the baseline's in the program, and `data` the size of the capture.
  Bench(Worker& worker, Open open, Microseconds launch_time, Bytes data);

  /// The worker's answer to Open. Unless it is Verified, nothing else may be asked.
  const Reply& reference() const { return reference_; }

  /// `expected` is how long the request should take beyond a few launches of the baseline.
  /// Throws UserError if the worker cannot be loaded again.
  Reply ask(const Request& request, Microseconds expected = {});

 private:
  Worker& worker_;
  Open open_;
  Microseconds opening_patience_;
  Reply reference_;
  Microseconds patience_{};
};

}  // namespace acctune::search
