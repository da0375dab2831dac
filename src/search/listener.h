#pragma once

#include <string>

#include "support/units.h"

namespace acctune::search {

/// Hears how a tuning run is going.
class Listener {
 public:
  virtual ~Listener() = default;

  /// A step that the user should see begin, such as "Profiling".
  virtual void announce(const std::string& line) = 0;
  /// A detail, such as one trial.
  virtual void log(const std::string& line) = 0;
  virtual void searched(const std::string& place, int trials, Microseconds before, Microseconds best) = 0;
};

}  // namespace acctune::search
