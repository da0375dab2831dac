// Andersen's analysis, with byte offsets for members. Integers carry the pointers that they were made from.
#include "analysis/host_flow/points_to.h"

#include <algorithm>
#include <utility>

namespace acctune::analysis {
namespace {

using host::Form;
using host::kNone;

/// More offsets into one object come only from a pointer that is advanced again and again.
constexpr std::ptrdiff_t kMostOffsets = 16;

Locations anywhere_in(const Locations& locations) {
  Locations blurred;
  for (const Location& location : locations) blurred.insert({location.object});
  return blurred;
}

/// A pointer is copied whole or byte by byte.
bool can_hold_pointer(ir::Type type) {
  return type == ir::Type::Void || (ir::size_of(type) != 2 && ir::size_of(type) != 4);
}

}  // namespace

PointsTo::PointsTo(const LinkedProgram& program) : program_(program), objects_{{.has_escaped = true}} {
  std::set<std::string> defined;
  for (const host::Summary& unit : program.units()) {
    for (const host::Variable& global : unit.variables) {
      if (global.storage != host::Storage::External) continue;
      if (global.is_defined) defined.insert(global.symbol);
      if (external_.emplace(global.symbol, objects_.size()).second) objects_.push_back({.variable = &global});
    }
  }
  for (const auto& [symbol, id] : external_) objects_[id].has_escaped = program.is_open() || !defined.contains(symbol);
  solve();
}

void PointsTo::solve() {
  for (has_changed_ = true; std::exchange(has_changed_, false);) {
    for (InstanceId id = 0; std::cmp_less(id, program_.instances().size()); ++id) {
      if (program_[id].caller == kNone) meet_outside(id);
      host::for_each_step(program_[id].function->body, [&](const host::Step& step) { propagate(id, step); });
    }
    for (size_t id = 0; id < objects_.size(); ++id) {  // NOLINT(modernize-loop-convert): it grows.
      if (!objects_[id].has_escaped) continue;
      escaped_.insert(static_cast<ObjectId>(id));
      for (const auto& [offset, held] : objects_[id].cells) escape(held);
    }
  }
}

ObjectId PointsTo::object(std::tuple<InstanceId, size_t, std::int64_t> key, Object made) const {
  const auto [entry, is_new] = numbers_.try_emplace(key, objects_.size());
  if (is_new) objects_.push_back(std::move(made));
  return entry->second;
}

ObjectId PointsTo::variable(InstanceId instance, int variable) const {
  const host::Variable& named = program_.unit_of(instance).variables[variable];
  if (named.storage == host::Storage::External) return external_.at(named.symbol);
  const InstanceId owner = named.storage == host::Storage::Automatic ? instance : kNone;
  return object({owner, program_[instance].unit, variable}, {owner, &named});
}

Locations PointsTo::load(const Locations& from) const {
  Locations loaded;
  for (const Location& location : from) {
    const Object& holder = objects_[location.object];
    if (holder.has_escaped) loaded.insert(Location());
    for (const auto& [offset, held] : holder.cells) {
      if (offset == location.offset || offset == kAnyOffset || location.offset == kAnyOffset)
        loaded.insert(held.begin(), held.end());
    }
  }
  return loaded;
}

Locations PointsTo::locations(InstanceId instance, host::TermId id) const {
  if (id == kNone) return {};
  const host::Term& term = program_.term(instance, id);
  switch (term.form) {
    case Form::Constant:
    case Form::Counter: return {};
    case Form::Foreign: return {Location()};
    case Form::Address: return {{variable(instance, static_cast<int>(term.number)), 0}};
    case Form::Allocation: return {{object({instance, 0, -1 - term.number}, {instance, nullptr, id}), 0}};
    case Form::Load: return can_hold_pointer(term.type) ? load(locations(instance, term.first)) : Locations();
    case Form::Member: {
      Locations moved;
      for (const auto& [object, offset] : locations(instance, term.first))
        moved.insert({object, offset == kAnyOffset ? offset : offset + term.number});
      return moved;
    }
    case Form::Element: {
      const bool is_first =
          term.second != kNone && program_.term(instance, term.second) == host::Term{Form::Constant, ir::Type::Int64};
      return is_first ? locations(instance, term.first) : anywhere_in(locations(instance, term.first));
    }
    case Form::Result: {
      const std::vector<InstanceId>& callees = program_[instance].callees.at(static_cast<int>(term.number));
      Locations results;
      for (const InstanceId callee : callees) results.insert({variable(callee, program_[callee].function->result), 0});
      return callees.empty() ? Locations{Location()} : load(results);
    }
    default: break;
  }
  Locations both = locations(instance, term.first);
  both.merge(locations(instance, term.second));
  return term.form == Form::Either || term.form == Form::Convert ? both : anywhere_in(both);
}

void PointsTo::add_object(Objects& objects, ObjectId object) const {
  if (object == kOutside) objects.merge(escaped_);
  objects.insert(object);
}

Objects PointsTo::objects(InstanceId instance, host::TermId term) const {
  Objects found;
  for (const Location& location : locations(instance, term)) add_object(found, location.object);
  return found;
}

void PointsTo::store(const Locations& to, const Locations& values) {
  for (const Location& place : to) {
    if (values.empty()) return;
    Locations& held = objects_[place.object].cells[place.offset];
    for (Location value : values) {
      if (held.contains(value)) continue;
      if (std::distance(held.lower_bound({value.object}), held.lower_bound({value.object + 1})) >= kMostOffsets)
        value.offset = kAnyOffset;
      has_changed_ = held.insert(value).second || has_changed_;
      objects_[value.object].is_pointed_to = true;
    }
  }
}

void PointsTo::escape(const Locations& values) {
  for (const Location& value : values)
    has_changed_ = !std::exchange(objects_[value.object].has_escaped, true) || has_changed_;
}

void PointsTo::pass(InstanceId instance, const host::Call& call) {
  const std::vector<InstanceId>& callees = program_.callees(instance, call);
  for (size_t index = 0; index < call.arguments.size(); ++index) {
    const Locations given = locations(instance, call.arguments[index]);
    if (callees.empty()) escape(given);
    for (const InstanceId callee : callees) {
      const std::vector<int>& parameters = program_[callee].function->parameters;
      index < parameters.size() ? store({{variable(callee, parameters[index]), 0}}, given) : escape(given);
    }
  }
}

void PointsTo::propagate(InstanceId instance, const host::Step& step) {
  for (const host::Flow& flow : step.flows) {
    const Locations values = locations(instance, flow.value);
    if (values.empty()) continue;
    flow.address == kNone ? escape(values) : store(locations(instance, flow.address), values);
  }
  for (const host::Call& call : step.calls) pass(instance, call);
}

void PointsTo::meet_outside(InstanceId instance) {
  const host::Function& function = *program_[instance].function;
  for (const int parameter : function.parameters) store({{variable(instance, parameter), 0}}, {Location()});
  if (function.result != kNone) escape(load({{variable(instance, function.result)}}));
}

}  // namespace acctune::analysis
