// How hard a tuning run tries. configs/default.toml gives each setting's meaning and default.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "support/units.h"

namespace acctune::search {

/// Two numbers agree if they are within either bound.
struct Tolerance {
  double relative = 0;
  double absolute = 0;
};

struct Settings {
  Microseconds budget{};
  std::uint64_t seed = 0;
  std::string strategy;
  size_t pool = 0;
  size_t trials = 0;
  size_t patience = 0;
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
};

/// The preset `default`, changed by what `config` says: that is the name of a preset, or else a TOML file.
/// Throws UserError, with the line, for a key that is unknown or a value that is out of range.
Settings load_settings(const std::filesystem::path& presets, const std::string& config = "default");

/// Such as "90", "90s", "1.5m", "2h" or "500ms". Throws UserError.
Microseconds parse_duration(std::string_view text);

}  // namespace acctune::search
