#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "report/figures.h"
#include "report/render.h"
#include "support/error.h"

namespace acctune::report {
namespace {

using Json = nlohmann::ordered_json;
using Milliseconds = std::chrono::duration<double, std::milli>;

/// The name of every field, given once for both directions. A stored report may lack those after `added()`, which
/// schema 1 does not require.
template <class Archive>
void describe(Archive& json, Roofline& roofline) {
  json.field("bytes", roofline.bytes);
  json.field("operations", roofline.operations);
  json.field("is_estimate", roofline.is_estimate);
  json.field("fits_cache", roofline.fits_cache);
  json.field("bound", roofline.bound);
  json.template time<Microseconds>("floor_us", roofline.floor);
  json.field("bytes_per_second", roofline.bytes_per_second);
  json.field("operations_per_second", roofline.operations_per_second);
  json.field("before_share", roofline.before_share);
  json.field("after_share", roofline.after_share);
}

template <class Archive>
void describe(Archive&& json, Breakdown& spent) {
  json.template time<Milliseconds>("kernels_ms", spent.kernels);
  json.template time<Milliseconds>("transfers_ms", spent.transfers);
  json.template time<Milliseconds>("host_ms", spent.host);
  json.template time<Milliseconds>("start_up_ms", spent.start_up);
}

template <class Archive>
void describe(Archive& json, Fact& fact) {
  json.field("name", fact.name);
  json.field("value", fact.value);
}

template <class Archive>
void describe(Archive& json, OtherBuild& build) {
  json.field("change", build.change);
  json.template time<Milliseconds>("wall_ms", build.wall);
  json.field("kept", build.is_kept);
  json.field("verdict", build.verdict);
}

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
  json.added();
  json.field("reasons", region.reasons);
  json.field("diff", region.diff);
  json.field("code", region.code);
  json.template times<Microseconds>("history_us", region.history);
  json.field("search_end", region.search_end);
  json.optional("roofline", region.roofline);
  json.field("before_joules", region.before_joules);
  json.field("after_joules", region.after_joules);
  json.optional("fast_math_error", region.fast_math_error);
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
  json.added();
  json.child("samples").template times<Milliseconds>("before_ms", report.samples.before);
  json.child("samples").template times<Milliseconds>("after_ms", report.samples.after);
  json.child("samples").template times<Milliseconds>("directives_ms", report.samples.directives);
  describe(json.child("spent").child("before"), report.spent_before);
  describe(json.child("spent").child("after"), report.spent_after);
  describe(json.child("spent").child("directives"), report.spent_directives);
  json.list("setup", report.setup);
  json.child("check_with").field("command", report.other_compiler);
  json.child("check_with").list("builds", report.other_builds);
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
  template <class Unit>
  void times(const char* name, const std::vector<Microseconds>& values) const {
    Json& array = (*object)[name] = Json::array();
    for (const Microseconds value : values) array.push_back(Unit(value).count());
  }
  void added() const {}
  void optional(const char* name, std::optional<double> value) const {
    if (value) field(name, *value);
  }
  template <class Element>
  void optional(const char* name, std::optional<Element>& value) const {
    if (!value) return;
    Writer element = child(name);
    describe(element, *value);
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
  bool may_lack_fields = false;

  void added() { may_lack_fields = true; }
  bool lacks(const char* name) const { return may_lack_fields && !object->contains(name); }

  template <class Value>
  void field(const char* name, Value& value) const {
    if (!lacks(name)) object->at(name).get_to(value);
  }
  template <class Unit>
  void time(const char* name, Microseconds& value) const {
    if (!lacks(name)) value = Unit(object->at(name).get<double>());
  }
  template <class Unit>
  void times(const char* name, std::vector<Microseconds>& values) const {
    if (lacks(name)) return;
    for (const Json& stored : object->at(name)) values.emplace_back(Unit(stored.get<double>()));
  }
  void optional(const char* name, std::optional<double>& value) const {
    if (object->contains(name)) field(name, value.emplace());
  }
  template <class Element>
  void optional(const char* name, std::optional<Element>& value) const {
    if (!object->contains(name)) return;
    Reader element = child(name);
    describe(element, value.emplace());
  }
  void bytes(const char* name, Bytes& value) const {
    if (!lacks(name)) value = Bytes(object->at(name).get<std::uint64_t>());
  }
  Reader child(const char* name) const {
    static const Json nothing = Json::object();
    return {lacks(name) ? &nothing : &object->at(name), may_lack_fields};
  }
  template <class Element>
  void list(const char* name, std::vector<Element>& values) const {
    if (lacks(name)) return;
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
