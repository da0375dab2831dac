#pragma once

#include <string_view>

#include "cli/tune_options.h"

namespace acctune::cli {

/// Throws UsageError for options that do not parse or do not go together.
void tune(const TuneOptions& options);

/// The hidden command with which `tune` starts its own executable to measure variants.
constexpr std::string_view kWorkerCommand = "replay-worker";
void tune_worker();

}  // namespace acctune::cli
