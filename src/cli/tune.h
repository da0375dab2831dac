#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cli/build.h"

namespace acctune::cli {

struct TuneOptions {
  Sources sources;                   ///< Either these,
  std::filesystem::path executable;  ///< or a program that `acctune cc` built.
  std::vector<std::string> program_arguments;
  std::vector<std::vector<std::string>> more_arguments;  ///< Of other inputs that are tuned with it.
  std::string device = "auto";
  std::optional<std::string> budget;
  std::optional<std::uint64_t> seed;
  std::string config = "default";  ///< The name of a preset, or a file.
  std::filesystem::path database = "acctune.db";
  std::filesystem::path out = "acctune-out";
  std::filesystem::path input;  ///< The program's standard input; empty for none.
  bool write = false;
  bool keep_candidates = false;
  bool verbose = false;  ///< Also show tune.log as it is written.
};

/// Throws UsageError for options that do not parse or do not go together.
void tune(const TuneOptions& options);

/// The hidden command with which `tune` starts its own executable to measure variants.
constexpr std::string_view kWorkerCommand = "replay-worker";
void tune_worker();

}  // namespace acctune::cli
