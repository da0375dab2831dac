#pragma once

#include <map>
#include <span>

#include "support/process.h"

namespace acctune::search {

/// All of a program's run that is compared with other runs.
struct Observed : Outcome {
  std::map<std::string, std::optional<std::string>> files;  ///< By name; nullopt if it is not there.
  bool is_interleaved = false;  ///< Several processes printed, so the order of lines means little.
};

/// Runs the command, and then reads `files` in its folder. Throws Interrupted, having ended it, on a signal.
Observed run_and_observe(Command command, std::span<const std::string> files);

}  // namespace acctune::search
