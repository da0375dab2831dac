#pragma once

#include <string>
#include <vector>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace acctune::cli {

/// What CLI11 cannot parse, and so is taken out of the command line of `tune`, `bench` and `explain` beforehand.
struct ForeignWords {
  std::vector<std::string> compiler_flags;     ///< gcc's single-dash flags, with their values.
  std::vector<std::string> program_arguments;  ///< All that follows `--`.
};

constexpr const char* kCompilerFlagsHelp = "Compiler flags may stand anywhere: -I -D -U -L -l -O -std -f -m -W -g.";

/// Adds tune, bench, apply, report and db. `foreign` is filled by the time that a command's callback runs.
/// A callback fails by throwing UserError or UsageError.
void add_tuning_commands(CLI::App& app, const ForeignWords& foreign);

}  // namespace acctune::cli
