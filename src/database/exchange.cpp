#include "database/exchange.h"

#include <map>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "database/schema.h"
#include "support/error.h"

namespace acctune::database {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const Trial& trial) {
  return {{"schedule", trial.schedule},
          {"verdict", to_string(trial.verdict)},
          {"time_us", trial.time.count()},
          {"detail", trial.detail},
          {"release", trial.release}};
}

Json to_json(const Winner& winner) {
  return {{"place", winner.place},
          {"schedule", winner.schedule},
          {"time_us", winner.time.count()},
          {"standard_schedule", winner.standard_schedule},
          {"standard_us", winner.standard_time.count()},
          {"untuned_us", winner.untuned_time.count()},
          {"tuned_at", winner.tuned_at}};
}

Json to_json(const Key& key) {
  return {{"region", key.region},
          {"device", key.device.name},
          {"architecture", key.device.architecture},
          {"shape", shape_text(key.shape)}};
}

std::string text_at(const Json& object, const char* name) { return object.at(name).get<std::string>(); }

std::int64_t integer_at(const Json& object, const char* name) {
  if (!object.at(name).is_number_integer()) throw UserError(fmt::format("'{}' is not a whole number", name));
  return object.at(name).get<std::int64_t>();
}

Microseconds time_at(const Json& object, const char* name) { return Microseconds(object.at(name).get<double>()); }

void import_record(const Database& database, const Json& record, const WinnerFilter& admits) {
  const Key key{text_at(record, "region"),
                {text_at(record, "device"), text_at(record, "architecture")},
                parse_shape(text_at(record, "shape"))};
  std::vector<Trial> trials;
  for (const Json& trial : record.at("trials").get_ref<const Json::array_t&>()) {
    trials.push_back({text_at(trial, "schedule"), parse_verdict(text_at(trial, "verdict")), time_at(trial, "time_us"),
                      text_at(trial, "detail"), text_at(trial, "release")});
  }
  database.add_trials(key, trials);
  if (!record.contains("winner")) return;
  const Json& winner = record["winner"];
  const Winner read{key,
                    text_at(winner, "place"),
                    text_at(winner, "schedule"),
                    time_at(winner, "time_us"),
                    text_at(winner, "standard_schedule"),
                    time_at(winner, "standard_us"),
                    time_at(winner, "untuned_us"),
                    integer_at(winner, "tuned_at")};
  if (!admits || admits(read)) database.add_winner(read);
}

}  // namespace

std::string export_json(const Database& database, std::span<const Key> keys) {
  std::map<Key, Winner> winners;
  for (const Winner& winner : database.winners()) winners.emplace(winner.key, winner);
  Json records = Json::array();
  for (const Key& key : keys) {
    Json record = to_json(key);
    if (const auto winner = winners.find(key); winner != winners.end()) record["winner"] = to_json(winner->second);
    Json& trials = record["trials"] = Json::array();
    for (const Trial& trial : database.trials(key)) trials.push_back(to_json(trial));
    records.push_back(std::move(record));
  }
  const Json document = {{"schema", kSchemaVersion}, {"records", std::move(records)}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

void import_json(const Database& database, std::string_view text, std::string_view origin, const WinnerFilter& admits) {
  size_t number = 0;
  const auto refusal = [&](std::string_view cause) {
    return UserError(
        fmt::format("cannot import {}{}: {}", number == 0 ? "" : fmt::format("record {} of ", number), origin, cause));
  };
  try {
    const Json document = Json::parse(text);
    if (!document.contains("schema")) {
      throw UserError(document.contains("schema_version") && document.contains("results")
                          ? "it holds T4 results, which have no winners; export again without --format t4"
                          : "it is not what 'acctune db export' writes");
    }
    if (integer_at(document, "schema") > kSchemaVersion) throw UserError("it comes from a newer release");
    database.transaction([&] {
      for (const Json& record : document.at("records").get_ref<const Json::array_t&>()) {
        ++number;
        import_record(database, record, admits);
      }
    });
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();
    throw refusal(message.substr(message.find("] ") + 2));  // What comes before is the library's own error number.
  } catch (const UserError& error) {
    throw refusal(error.diagnostic().message);
  }
}

}  // namespace acctune::database
