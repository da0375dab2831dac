// Says in plain words what a new schedule does differently, and what that gains.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/schedule.h"

namespace acctune::report {

struct LoopFacts {
  std::string counter;
  int line = 0;
  std::int64_t trips = 0;  ///< Not positive if unknown.
};

struct ScheduleChange {
  ir::Schedule before;
  ir::Schedule after;
  std::vector<LoopFacts> loops;  ///< By id.
  bool is_cpu = false;
};

/// A sentence for each difference, the weightiest kinds first.
std::vector<std::string> reasons_for(const ScheduleChange& change);

}  // namespace acctune::report
