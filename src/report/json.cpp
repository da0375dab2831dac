#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "report/figures.h"
#include "report/render.h"
#include "support/error.h"

namespace acctune::report {
namespace {

using Json = nlohmann::ordered_json;
using Milliseconds = std::chrono::duration<double, std::milli>;

/// The name of every field, given once for both directions.
template <class Archive>
void describe(Archive& json, Region& region) {
  json.field("file", region.file);
  json.field("line", region.line);
  json.field("name", region.name);
  json.field("shape", region.shape);
  json.field("launches", region.launches);
  json.template time<Microseconds>("before_us", region.before);
  json.template time<Microseconds>("after_us", region.after);
  json.template time<Microseconds>("directives_us", region.directives);
  json.field("trials", region.trials);
  json.field("failed_trials", region.failed_trials);
  json.field("before_schedule", region.before_schedule);
  json.field("after_schedule", region.after_schedule);
  json.field("directives_schedule", region.directives_schedule);
  json.field("notes", region.notes);
}

template <class Archive>
void describe(Archive& json, Times& times) {
  json.template time<Milliseconds>("before_ms", times.before);
  json.template time<Milliseconds>("after_ms", times.after);
  json.template time<Milliseconds>("directives_ms", times.directives);
}

template <class Archive>
void describe(Archive& json, TransferSite& site) {
  json.field("file", site.file);
  json.field("line", site.line);
  json.field("name", site.name);
  json.field("to_device", site.to_device);
  json.field("before_count", site.before.count);
  json.bytes("before_bytes", site.before.bytes);
  json.template time<Microseconds>("before_us", site.before.time);
  json.field("after_count", site.after.count);
  json.bytes("after_bytes", site.after.bytes);
  json.template time<Microseconds>("after_us", site.after.time);
}

template <class Archive>
void describe(Archive& json, Advice& advice) {
  json.field("file", advice.file);
  json.field("line", advice.line);
  json.field("directive", advice.directive);
  json.field("transfer", advice.transfer);
  json.template time<Milliseconds>("gain_ms", advice.gain);
  json.field("is_in_database", advice.is_in_database);
  json.field("blocked_at", advice.blocked_at);
  json.field("reason", advice.reason);
}

template <class Archive>
void describe(Archive& json, Report& report) {
  json.field("device", report.device);
  json.field("is_cpu", report.is_cpu);
  json.field("command", report.command);
  json.field("verified", report.verified);
  json.field("compared", report.compared);
  describe(json, report.program);
  Archive wall = json.child("wall");
  describe(wall, report.wall);
  json.field("runs", report.runs);
  json.template time<Milliseconds>("tuning_ms", report.tuning_time);
  json.child("transfers").bytes("before_bytes", report.transferred_before);
  json.child("transfers").bytes("after_bytes", report.transferred_after);
  json.child("transfers").list("sites", report.transfer_sites);
  json.field("placement", report.placement);
  json.list("advice", report.advice);
  json.list("regions", report.regions);
  json.field("notes", report.notes);
  json.field("patch", report.patch);
}

struct Writer {
  Json* object;

  template <class Value>
  void field(const char* name, const Value& value) const {
    (*object)[name] = value;
  }
  template <class Unit>
  void time(const char* name, Microseconds value) const {
    field(name, Unit(value).count());
  }
  void bytes(const char* name, Bytes value) const { field(name, value.count()); }
  Writer child(const char* name) const { return {&(*object)[name]}; }
  template <class Element>
  void list(const char* name, std::vector<Element>& values) const {
    Json& array = (*object)[name] = Json::array();
    for (Element& value : values) {
      Writer element{&array.emplace_back()};
      describe(element, value);
    }
  }
};

struct Reader {
  const Json* object;

  template <class Value>
  void field(const char* name, Value& value) const {
    object->at(name).get_to(value);
  }
  template <class Unit>
  void time(const char* name, Microseconds& value) const {
    value = Unit(object->at(name).get<double>());
  }
  void bytes(const char* name, Bytes& value) const { value = Bytes(object->at(name).get<std::uint64_t>()); }
  Reader child(const char* name) const { return {&object->at(name)}; }
  template <class Element>
  void list(const char* name, std::vector<Element>& values) const {
    for (const Json& stored : object->at(name)) {
      Reader element{&stored};
      describe(element, values.emplace_back());
    }
  }
};

}  // namespace

std::string to_json(const Report& report) {
  Report shown = report;
  shown.verified = is_verified(report);
  Json json = {{"schema", kSchema}};
  Writer writer{&json};
  describe(writer, shown);
  // Sources need not be UTF-8, but JSON must.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Report from_json(std::string_view text) {
  try {
    const Json json = Json::parse(text);
    if (const int schema = json.at("schema"); schema > kSchema) {
      throw UserError(fmt::format("the report has schema {}, and this release reads up to {}", schema, kSchema));
    }
    Report report;
    Reader reader{&json};
    describe(reader, report);
    return report;
  } catch (const Json::exception& error) {
    throw UserError(fmt::format("the report is damaged: {}", error.what()));
  }
}

}  // namespace acctune::report
