#pragma once

#include <cstdio>
#include <string>
#include <string_view>

#include "support/units.h"

namespace acctune::report {

struct SearchProgress {
  std::string region;  ///< Such as "jacobi.c:16".
  int trials = 0;
  Microseconds before{};
  Microseconds best{};
  Microseconds time_left{};
};

/// On a terminal, one line that is redrawn in place. Elsewhere, a line for each step and each region's last state.
class Progress {
 public:
  explicit Progress(std::FILE* stream = stderr);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  /// A line that stays, such as "Profiling ./jacobi" or a warning.
  void say(std::string_view line);
  /// Cheap enough to call after every trial.
  void update(const SearchProgress& state);

 private:
  void keep_last_state();

  std::FILE* stream_;
  bool is_terminal_;
  std::string region_;
  std::string line_;
};

}  // namespace acctune::report
