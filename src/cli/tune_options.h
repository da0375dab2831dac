// What `tune` and `bench` are told, on the command line and in acctune.toml.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/build.h"
#include "search/settings.h"
#include "support/process.h"

namespace acctune::cli {

struct TuneOptions {
  Sources sources;                   ///< Either these,
  std::filesystem::path build;       ///< perhaps as this folder's compile_commands.json builds them,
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
  std::string check_with;       ///< Another OpenACC compiler and its flags.
  std::string launcher;         ///< Such as "mpirun -n 4".
  std::optional<std::string> first;
  std::optional<std::string> objective;
  bool fast_math = false;
  bool no_warm_start = false;
  bool write = false;
  bool keep_candidates = false;
  bool verbose = false;  ///< Also show tune.log as it is written.
};

/// The presets, changed by acctune.toml in the working folder, by --config and by the options, in that order.
search::Settings settings_of(const TuneOptions& options);

/// With what the settings say of the program where the command line does not.
/// Throws UsageError unless that names one program.
TuneOptions completed(TuneOptions options, const search::ProgramSettings& program);

/// With no files if the program is built already.
Sources sources_of(const TuneOptions& options);

/// What --exe names, which is looked for on PATH if it is not here. Throws UserError if it is another compiler's.
std::filesystem::path executable_of(const TuneOptions& options);

/// The numbers that --device lists.
std::vector<int> listed_gpus(const std::string& device);

/// As search::Runner takes them.
std::vector<Command> inputs_of(const TuneOptions& options, const std::filesystem::path& scratch);

/// Names the program and its inputs, for people and as the key of a stored run.
std::string command_text(const TuneOptions& options);

}  // namespace acctune::cli
