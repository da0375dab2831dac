#include "search/settings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "search/strategy/strategy.h"
#include "support/error.h"
#include "support/files.h"
#include "support/spelling.h"

namespace acctune::search {
namespace {

/// Reads a value into its setting, or throws a UserError that says what it should be.
using Reader = std::function<void(const toml::node&)>;
using Readers = std::map<std::string_view, Reader>;

template <class Integer>
Reader whole(Integer& setting, std::int64_t least, std::int64_t most = 1'000'000) {
  return [&setting, least, most](const toml::node& node) {
    const auto value = node.value_exact<std::int64_t>();
    if (!value || *value < least || *value > most) {
      throw UserError(fmt::format("it must be a whole number from {} to {}", least, most));
    }
    setting = *value;
  };
}

double number(const toml::node& node, double most) {
  const double value = node.value_or(-1.0);
  if (value >= 0 && value <= most) return value;
  throw UserError(fmt::format("it must be a number from 0 to {}", most));
}

Reader real(double& setting, double most = 1) {
  return [&setting, most](const toml::node& node) { setting = number(node, most); };
}

std::string strategy_in(const toml::node& node) {
  std::string name = node.value_or("");
  if (std::ranges::count(strategy_names(), name) > 0) return name;
  throw UserError(fmt::format("it must be one of \"{}\"", fmt::join(strategy_names(), "\", \"")));
}

Microseconds duration_in(const toml::node& node) {
  return parse_duration(node.is_number() ? fmt::to_string(node.value_or(0.0)) : node.value_or(""));
}

Readers readers_of(Settings& settings) {
  return {
      {"budget", [&](const toml::node& node) { settings.budget = duration_in(node); }},
      {"seed", whole(settings.seed, 0, std::numeric_limits<std::int64_t>::max())},
      {"search.strategy", [&](const toml::node& node) { settings.strategy = strategy_in(node); }},
      {"search.pool", whole(settings.pool, 1, 100'000)},
      {"search.trials", whole(settings.trials, 1, 100'000)},
      {"search.patience", whole(settings.patience, 0)},
      {"search.batch", whole(settings.batch, 1, 256)},
      {"search.finalists", whole(settings.finalists, 1, 32)},
      {"search.shapes", whole(settings.shapes, 1)},
      {"search.least_share", real(settings.least_share)},
      {"search.least_gain", real(settings.least_gain)},
      {"search.capture_gb",
       [&](const toml::node& node) { settings.capture_limit = Bytes(std::llround(number(node, 1e6) * 1e9)); }},
      {"check.sequential_share", real(settings.sequential_share)},
      {"check.allowed_slowdown", real(settings.allowed_slowdown, 1e6)},
      {"check.runs", whole(settings.confirmation_runs, 1, 100)},
      {"check.relative_tolerance", real(settings.output_tolerance.relative)},
      {"check.absolute_tolerance", real(settings.output_tolerance.absolute, 1e300)},
  };
}

class SettingsFile {
 public:
  SettingsFile(const std::filesystem::path& file, Settings& settings)
      : name_(file.string()), readers_(readers_of(settings)) {}

  void read() const {
    try {
      read_table(toml::parse(read_file(name_.path())), "");
    } catch (const toml::parse_error& error) {
      throw UserError(position_of(error.source()), std::string(error.description()));
    }
  }

 private:
  Position position_of(const toml::source_region& source) const {
    return {name_, static_cast<int>(source.begin.line), static_cast<int>(source.begin.column)};
  }

  void read_table(const toml::table& table, const std::string& prefix) const {
    for (const auto& [key, node] : table) {
      const std::string name = prefix + std::string(key.str());
      const auto reader = readers_.find(name);
      if (reader != readers_.end()) {
        read_value(name, node, reader->second);
      } else if (node.is_table()) {
        read_table(*node.as_table(), name + '.');
      } else {
        throw UserError(position_of(key.source()), fmt::format("unknown setting '{}'", name), suggestion_for(name));
      }
    }
  }

  void read_value(const std::string& name, const toml::node& node, const Reader& reader) const {
    try {
      reader(node);
    } catch (const UserError& error) {
      throw UserError(position_of(node.source()),
                      fmt::format("bad value for '{}': {}", name, error.diagnostic().message));
    }
  }

  std::string suggestion_for(std::string_view name) const {
    const auto last_part = [](std::string_view key) { return key.substr(key.rfind('.') + 1); };
    std::vector<std::string_view> names;
    for (const auto& [known, reader] : readers_) {
      if (last_part(known) == last_part(name)) return fmt::format("did you mean '{}'?", known);
      names.push_back(known);
    }
    return suggest_name(name, names);
  }

  FileName name_;
  Readers readers_;
};

}  // namespace

Settings load_settings(const std::filesystem::path& presets, const std::string& config) {
  Settings settings;
  SettingsFile(presets / "default.toml", settings).read();
  const std::filesystem::path preset = presets / (config + ".toml");
  const bool is_preset = config.find('/') == std::string::npos && std::filesystem::exists(preset);
  SettingsFile(is_preset ? preset : std::filesystem::path(config), settings).read();
  return settings;
}

Microseconds parse_duration(std::string_view text) {
  using namespace std::chrono_literals;
  static const std::map<std::string_view, Microseconds> units = {{"", 1s},    {"ms", 1ms},   {"s", 1s},
                                                                 {"m", 1min}, {"min", 1min}, {"h", 1h}};
  constexpr Microseconds kLongest = 24h * 365;
  double count = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  const auto unit = units.find(text.substr(end - text.data()));
  if (unit != units.end() && count > 0 && count * unit->second <= kLongest) return count * unit->second;
  throw UserError(fmt::format("'{}' is not a time such as 90s, 1.5m or 2h", text));
}

}  // namespace acctune::search
