// How hard a tuning run tries. configs/default.toml gives each setting's meaning and default.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/position.h"
#include "support/units.h"

namespace acctune::search {

/// Two numbers agree if they are within either bound.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

/// The [program] table: defaults for the options of `tune` that say what to build and run.
struct ProgramSettings {
  std::vector<std::string> sources;
  std::vector<std::string> flags;
  std::string executable;
  std::string build;                             ///< A folder with compile_commands.json.
  std::vector<std::vector<std::string>> inputs;  ///< The program's arguments, for each input.
  std::string standard_input;
  std::string check_with;
  std::string launcher;
};

/// A [[region]] table: kernels that are not searched.
struct RegionRule {
  Position position;  ///< Of the table.
  std::filesystem::path file;
  int line = 0;     ///< 0: all of the file.
  std::string pin;  ///< The schedule to use. Empty: the kernels are left as they are.

  /// `file` may leave out the leading folders of `source`.
  bool covers(const std::filesystem::path& source, int source_line) const;
};

struct Settings {
  Microseconds budget{};
  std::uint64_t seed = 0;
  std::string strategy;
  size_t pool = 0;
  size_t trials = 0;
  size_t patience = 0;
  double near_roofline = 0;
  bool warm_start = true;
  bool saves_energy = false;
  bool fast_math = false;
  double fast_math_tolerance = 0;
  /// How much of a run to tune on; max() for all of it. Unset: all, unless it proves long.
  std::optional<Microseconds> first;
  size_t batch = 0;
  size_t finalists = 0;
  size_t shapes = 0;
  double least_share = 0;
  double least_gain = 0;
  Bytes capture_limit;
  double sequential_share = 0;
  size_t confirmation_runs = 0;
  double allowed_slowdown = 0;
  Tolerance output_tolerance;
  std::vector<std::string> compared_files;  ///< That the program writes.
  std::vector<RegionRule> region_rules;
  ProgramSettings program;
};

/// The last rule that covers the place, or null.
const RegionRule* rule_for(const Settings& settings, const std::filesystem::path& file, int line);

/// The preset `default`, changed by the file `project` if one is named, and then by `config`: a preset or a TOML file.
/// Throws UserError, with the line, for a key that is unknown or a value that is out of range.
Settings load_settings(const std::filesystem::path& presets, const std::string& config = "default",
                       const std::filesystem::path& project = {});

/// A time, "all" or "auto", as Settings::first. Throws UserError.
std::optional<Microseconds> parse_first(std::string_view text);

/// Whether it is "energy" rather than "time". Throws UserError.
bool is_energy_objective(std::string_view text);

/// Such as "90", "90s", "1.5m", "2h" or "500ms". Throws UserError.
Microseconds parse_duration(std::string_view text);

}  // namespace acctune::search
