#include "database/t4.h"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>
#include <sstream>

#include <nlohmann/json.hpp>

namespace acctune::database {
namespace {

using Json = nlohmann::ordered_json;
using Parameters = std::map<std::string, std::int64_t>;

/// It reads the text and not an ir::Schedule, since a database may hold a later release's words.
Parameters parameters_of(std::string schedule) {
  std::ranges::replace(schedule, ';', ',');
  Parameters parameters;
  std::istringstream parts(schedule);
  std::int64_t axes = 0;
  for (std::string part; std::getline(parts, part, ',');) {
    std::istringstream words(part);
    std::string prefix;
    for (std::string word; words >> word;) {
      const size_t bracket = word.find('(');
      if (std::isdigit(static_cast<unsigned char>(word[0])) != 0) {
        prefix = "loop" + word + '.';
        parameters[prefix + "position"] = ++axes;
      } else {
        parameters[prefix + word.substr(0, bracket)] =
            bracket == std::string::npos ? 1 : std::strtoll(word.c_str() + bracket + 1, nullptr, 10);
      }
    }
  }
  return parameters;
}

std::string_view invalidity_of(Verdict verdict) {
  switch (verdict) {
    case Verdict::Verified: return "correct";
    case Verdict::NotCompiled: return "compile";
    case Verdict::Crashed: return "runtime";
    case Verdict::Hung: return "timeout";
    case Verdict::Wrong: return "correctness";
    case Verdict::Spilled: break;
  }
  return "constraints";
}

Json result_of(const Key& key, const Trial& trial, Parameters unused) {
  Json configuration = {{"region", key.region},
                        {"device", key.device.name},
                        {"shape", shape_text(key.shape)},
                        {"release", trial.release},
                        {"schedule", trial.schedule}};
  Parameters parameters = parameters_of(trial.schedule);
  parameters.merge(unused);
  for (const auto& [name, value] : parameters) configuration.emplace(name, value);

  const bool is_timed = trial.verdict == Verdict::Verified;
  const double milliseconds = trial.time.count() / 1000;
  const Json measurement = {{"name", "time"}, {"value", milliseconds}, {"unit", "ms"}};
  return {{"configuration", std::move(configuration)},
          {"times", {{"runtimes", is_timed ? Json::array({milliseconds}) : Json::array()}}},
          {"invalidity", invalidity_of(trial.verdict)},
          {"correctness", is_timed ? 1 : 0},
          {"measurements", is_timed ? Json::array({measurement}) : Json::array()},
          {"objectives", Json::array({"time"})}};
}

}  // namespace

std::string export_t4(const Database& database, std::span<const Key> keys) {
  Json results = Json::array();
  for (const Key& key : keys) {
    const std::vector<Trial> trials = database.trials(key);
    Parameters unused;
    for (const Trial& trial : trials) {
      for (const auto& [name, value] : parameters_of(trial.schedule)) unused[name] = 0;
    }
    for (const Trial& trial : trials) results.push_back(result_of(key, trial, unused));
  }
  const Json document = {{"schema_version", "1.0.0"}, {"results", std::move(results)}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace acctune::database
