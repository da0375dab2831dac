#include "search/settings.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <map>

#include <fmt/format.h>
#include <toml++/toml.h>

#include "ir/schedule.h"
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

Reader flag(bool& setting) {
  return [&setting](const toml::node& node) {
    if (!node.is_boolean()) throw UserError("it must be true or false");
    setting = node.value_or(false);
  };
}

std::string strategy_in(const toml::node& node) {
  std::string name = node.value_or("");
  if (std::ranges::count(strategy_names(), name) > 0) return name;
  throw UserError(fmt::format("it must be one of \"{}\"", fmt::join(strategy_names(), "\", \"")));
}

std::string time_in(const toml::node& node) {
  return node.is_number() ? fmt::to_string(node.value_or(0.0)) : node.value_or("");
}

std::string text_in(const toml::node& node) {
  if (!node.is_string()) throw UserError("it must be text in quotes");
  return node.value_or("");
}

Reader text(std::string& setting) {
  return [&setting](const toml::node& node) { setting = text_in(node); };
}

std::vector<std::string> words_in(const toml::node& node, std::string_view example) {
  const auto mistake = [&] { return UserError(fmt::format("it must be a list such as {}", example)); };
  if (!node.is_array()) throw mistake();
  std::vector<std::string> words;
  for (const toml::node& word : *node.as_array()) {
    if (!word.is_string() && !word.is_integer()) throw mistake();
    words.push_back(word.is_string() ? text_in(word) : std::to_string(word.value_or(std::int64_t{})));
  }
  return words;
}

Reader words(std::vector<std::string>& setting, std::string_view example) {
  return [&setting, example](const toml::node& node) { setting = words_in(node, example); };
}

std::vector<std::vector<std::string>> inputs_in(const toml::node& node) {
  constexpr std::string_view kExample = R"([["-n", "4096"], ["-n", "512"]], with a list of arguments for each input)";
  if (!node.is_array()) words_in(node, kExample);
  std::vector<std::vector<std::string>> inputs;
  for (const toml::node& input : *node.as_array()) inputs.push_back(words_in(input, kExample));
  return inputs;
}

void read_place(const std::string& place, RegionRule& rule) {
  const size_t colon = place.rfind(':');
  rule.file = place.substr(0, colon);
  const char* end = place.data() + place.size();
  const bool has_bad_line = colon != std::string::npos &&
                            (std::from_chars(place.data() + colon + 1, end, rule.line).ptr != end || rule.line <= 0);
  if (rule.file.empty() || has_bad_line) throw UserError(R"(it must be a place such as "solver.c:16" or "solver.c")");
}

Readers readers_of(RegionRule& rule) {
  return {
      {"region.at", [&](const toml::node& node) { read_place(text_in(node), rule); }},
      {"region.pin", [&](const toml::node& node) { rule.pin = ir::to_string(ir::parse_schedule(text_in(node))); }},
      {"region.skip",
       [](const toml::node& node) {
         if (node.value_exact<bool>() != true) throw UserError("it must be true; to tune the region, remove its table");
       }},
  };
}

Readers readers_of(Settings& settings) {
  return {
      {"program.sources", words(settings.program.sources, R"(["main.c", "solver.c"])")},
      {"program.flags", words(settings.program.flags, R"(["-Iinclude", "-DN=512"])")},
      {"program.exe", text(settings.program.executable)},
      {"program.build", text(settings.program.build)},
      {"program.inputs", [&](const toml::node& node) { settings.program.inputs = inputs_in(node); }},
      {"program.stdin", text(settings.program.standard_input)},
      {"program.check_with", text(settings.program.check_with)},
      {"program.launcher", text(settings.program.launcher)},
      {"check.files", words(settings.compared_files, R"(["result.dat"])")},
      {"budget", [&](const toml::node& node) { settings.budget = parse_duration(time_in(node)); }},
      {"first", [&](const toml::node& node) { settings.first = parse_first(time_in(node)); }},
      {"objective", [&](const toml::node& node) { settings.saves_energy = is_energy_objective(text_in(node)); }},
      {"fast_math", flag(settings.fast_math)},
      {"seed", whole(settings.seed, 0, std::numeric_limits<std::int64_t>::max())},
      {"search.strategy", [&](const toml::node& node) { settings.strategy = strategy_in(node); }},
      {"search.pool", whole(settings.pool, 1, 100'000)},
      {"search.trials", whole(settings.trials, 1, 100'000)},
      {"search.patience", whole(settings.patience, 0)},
      {"search.near_roofline", real(settings.near_roofline, 2)},
      {"search.warm_start", flag(settings.warm_start)},
      {"search.batch", whole(settings.batch, 1, 256)},
      {"search.finalists", whole(settings.finalists, 1, 32)},
      {"search.shapes", whole(settings.shapes, 1)},
      {"search.least_share", real(settings.least_share)},
      {"search.least_gain", real(settings.least_gain)},
      {"search.capture_gb",
       [&](const toml::node& node) { settings.capture_limit = Bytes(std::llround(number(node, 1e6) * 1e9)); }},
      {"check.sequential_share", real(settings.sequential_share)},
      {"check.allowed_slowdown", real(settings.allowed_slowdown, 1e6)},
      {"check.fast_math_tolerance", real(settings.fast_math_tolerance)},
      {"check.runs", whole(settings.confirmation_runs, 1, 100)},
      {"check.relative_tolerance", real(settings.output_tolerance.relative)},
      {"check.absolute_tolerance", real(settings.output_tolerance.absolute, 1e300)},
  };
}

std::string suggestion_for(std::string_view name, const Readers& readers) {
  const auto last_part = [](std::string_view key) { return key.substr(key.rfind('.') + 1); };
  std::vector<std::string_view> names;
  for (const auto& [known, reader] : readers) {
    if (last_part(known) == last_part(name)) return fmt::format("did you mean '{}'?", known);
    names.push_back(known);
  }
  const std::string suggestion = suggest_name(name, names);
  return suggestion.empty() ? fmt::format("the settings are {}", fmt::join(names, ", ")) : suggestion;
}

/// TOML wants UTF-8 even in comments, where an editor's Latin-1 does no harm.
std::string without_comments(std::string text) {
  std::string quote;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (quote.empty() && letter == '#') {
      const size_t end = std::min(text.find_first_of("\r\n", at), text.size());
      std::fill_n(&text[at], end - at, ' ');
    } else if (quote.empty() && (letter == '"' || letter == '\'')) {
      quote.assign(text.compare(at, 3, std::string(3, letter)) == 0 ? 3 : 1, letter);
      at += quote.size() - 1;
    } else if (letter == '\\' && quote.starts_with('"')) {
      ++at;
    } else if (!quote.empty() && text.compare(at, quote.size(), quote) == 0) {
      at = std::min(text.find_first_not_of(letter, at), text.size()) - 1;  // A long string may end in its own quote.
      quote.clear();
    }
  }
  return text;
}

class SettingsFile {
 public:
  explicit SettingsFile(const std::filesystem::path& file) : name_(file.string()) {}

  void read_into(Settings& settings) const {
    Readers readers = readers_of(settings);
    readers["region"] = [&](const toml::node& node) { read_rules(node, settings.region_rules); };
    try {
      read_table(toml::parse(without_comments(read_file(name_.path()))), "", readers);
    } catch (const toml::parse_error& error) {
      throw UserError(position_of(error.source()), std::string(error.description()));
    }
  }

 private:
  Position position_of(const toml::source_region& source) const {
    return {name_, static_cast<int>(source.begin.line), static_cast<int>(source.begin.column)};
  }

  void read_table(const toml::table& table, const std::string& prefix, const Readers& readers) const {
    for (const auto& [key, node] : table) {
      const std::string name = prefix + std::string(key.str());
      const auto reader = readers.find(name);
      if (reader != readers.end()) {
        read_value(name, node, reader->second);
      } else if (node.is_table()) {
        read_table(*node.as_table(), name + '.', readers);
      } else {
        throw UserError(position_of(key.source()), fmt::format("unknown setting '{}'", name),
                        suggestion_for(name, readers));
      }
    }
  }

  void read_value(const std::string& name, const toml::node& node, const Reader& reader) const {
    try {
      reader(node);
    } catch (const UserError& error) {
      if (error.diagnostic().position.line > 0) throw;
      throw UserError(position_of(node.source()),
                      fmt::format("bad value for '{}': {}", name, error.diagnostic().message));
    }
  }

  void read_rules(const toml::node& node, std::vector<RegionRule>& rules) const {
    if (!node.is_array_of_tables()) throw UserError("each region has a table of its own, headed [[region]]");
    for (const toml::node& element : *node.as_array()) {
      const toml::table& table = *element.as_table();
      RegionRule& rule = rules.emplace_back(RegionRule{position_of(table.source())});
      read_table(table, "region.", readers_of(rule));
      if (rule.file.empty() || table.contains("pin") == table.contains("skip")) {
        throw UserError(rule.position, "a region needs 'at', and either 'skip' or 'pin'");
      }
    }
  }

  FileName name_;
};

}  // namespace

bool RegionRule::covers(const std::filesystem::path& source, int source_line) const {
  const std::string whole = '/' + std::filesystem::absolute(source).lexically_normal().string();
  const bool is_in_file = whole.ends_with('/' + file.lexically_normal().string());
  return is_in_file && (line == 0 || line == source_line);
}

const RegionRule* rule_for(const Settings& settings, const std::filesystem::path& file, int line) {
  const RegionRule* last = nullptr;
  for (const RegionRule& rule : settings.region_rules) {
    if (rule.covers(file, line)) last = &rule;
  }
  return last;
}

Settings load_settings(const std::filesystem::path& presets, const std::string& config,
                       const std::filesystem::path& project) {
  Settings settings;
  SettingsFile(presets / "default.toml").read_into(settings);
  const std::filesystem::path preset = presets / (config + ".toml");
  const bool is_preset = config.find('/') == std::string::npos && std::filesystem::exists(preset);
  std::error_code absent;
  if (!project.empty() && !std::filesystem::equivalent(project, config, absent))
    SettingsFile(project).read_into(settings);
  if (config != "default") SettingsFile(is_preset ? preset : std::filesystem::path(config)).read_into(settings);
  return settings;
}

std::optional<Microseconds> parse_first(std::string_view text) {
  if (text == "auto") return std::nullopt;
  return text == "all" ? Microseconds::max() : parse_duration(text);
}

bool is_energy_objective(std::string_view text) {
  if (text != "time" && text != "energy") throw UserError(fmt::format("'{}' is neither time nor energy", text));
  return text == "energy";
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
