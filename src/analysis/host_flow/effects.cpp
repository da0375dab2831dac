#include "analysis/host_flow/effects.h"

#include <algorithm>

namespace acctune::analysis {

using host::Kind;

void Conduct::add(const Conduct& other) {
  if (!barrier) barrier = other.barrier;
  has_directive = has_directive || other.has_directive;
  computes = computes || other.computes;
}

void Effects::add(const Effects& other) {
  Conduct::add(other);
  on_host.insert(other.on_host.begin(), other.on_host.end());
  on_device.insert(other.on_device.begin(), other.on_device.end());
}

void EffectTable::walk(Place place, std::set<InstanceId>& seen, bool enters_device,
                       const std::function<void(Place)>& visit) const {
  visit(place);
  for (const host::Call& call : place.step->calls) {
    for (const InstanceId callee : program_.callees(place.instance, call))
      if (seen.insert(callee).second) walk({callee, &program_[callee].function->body}, seen, enters_device, visit);
  }
  if (place.step->kind == Kind::Compute && !enters_device) return;
  for (const host::Step& child : place.step->children) walk({place.instance, &child}, seen, enters_device, visit);
}

void EffectTable::for_each_place(Place place, const std::function<void(Place)>& visit) const {
  std::set<InstanceId> seen;
  walk(place, seen, false, visit);
}

void EffectTable::for_each_own_place(Place place, const std::function<void(Place)>& visit) const {
  visit(place);
  for (const host::Call& call : place.step->calls) {
    for (const InstanceId callee : program_.callees(place.instance, call))
      for_each_place({callee, &program_[callee].function->body}, visit);
  }
}

const Effects& EffectTable::own(Place place) const {
  const auto [entry, is_new] = own_.try_emplace(place);
  Effects& effects = entry->second;
  if (!is_new) return effects;
  const host::Step& step = *place.step;
  for (const host::Access& access : step.accesses) {
    for (const Location& location : pointers_.locations(place.instance, access.address))
      effects.on_host.insert({location, access.bytes, access.use});
  }
  if (!step.barrier.empty()) effects.barrier = {step.begin, step.barrier};
  if (!effects.barrier && !step.throws.empty() && program_.may_catch(place.instance))
    effects.barrier = {step.begin, step.throws};
  for (const host::Call& call : step.calls) {
    if (!program_.callees(place.instance, call).empty()) continue;
    if (program_.only_exits(call)) {
      effects.on_host.insert({{}, 0, host::Use::Read});  // A mapped file outlives the program.
      continue;
    }
    if (!effects.barrier) effects.barrier = {step.begin, "it calls " + call.name + ", which cannot be seen into"};
    effects.on_host.insert({{{}, 0, host::Use::Read}, {{}, 0, host::Use::Write}});
  }
  effects.computes = step.kind == Kind::Compute;
  effects.has_directive = effects.computes || step.kind == Kind::Data || step.kind == Kind::Directive;
  if (effects.computes) {
    std::set<InstanceId> seen;
    walk({place.instance, &step.children.front()}, seen, true,
         [&](Place inner) { effects.on_device.insert(own(inner).on_host.begin(), own(inner).on_host.end()); });
  }
  return effects;
}

const Effects& EffectTable::of_instance(InstanceId instance) const {
  const auto [entry, is_new] = instances_.try_emplace(instance);
  if (is_new)
    for_each_place({instance, &program_[instance].function->body}, [&](Place place) { entry->second.add(own(place)); });
  return entry->second;
}

Effects EffectTable::with_callees(Place place) const {
  Effects effects = own(place);
  for (const host::Call& call : place.step->calls)
    for (const InstanceId callee : program_.callees(place.instance, call)) effects.add(of_instance(callee));
  return effects;
}

Effects EffectTable::whole(Place place) const {
  Effects effects;
  for_each_place(place, [&](Place inner) { effects.add(own(inner)); });
  return effects;
}

Conduct EffectTable::conduct(Place place) const {
  Conduct all;
  for_each_place(place, [&](Place inner) { all.add(own(inner)); });
  return all;
}

Objects EffectTable::objects_of(const std::set<Touch>& touches, bool only_changed) const {
  Objects objects;
  for (const Touch& touch : touches)
    if (!only_changed || touch.use != host::Use::Read) pointers_.add_object(objects, touch.location.object);
  return objects;
}

bool EffectTable::may_overlap(const Touch& left, const Touch& right) const {
  const auto& [one, first] = left.location;
  const auto& [other, second] = right.location;
  if (one == kOutside || other == kOutside) return pointers_[one].has_escaped && pointers_[other].has_escaped;
  const bool is_vague = first == kAnyOffset || second == kAnyOffset || left.bytes == 0 || right.bytes == 0;
  return one == other && (is_vague || (first < second + right.bytes && second < first + left.bytes));
}

bool EffectTable::may_change(const std::set<Touch>& touches, InstanceId instance, const host::Term& load) const {
  const std::int64_t bytes = load.type == ir::Type::Void ? 0 : ir::size_of(load.type);
  return std::ranges::any_of(pointers_.locations(instance, load.first), [&](const Location& location) {
    return std::ranges::any_of(touches, [&](const Touch& touch) {
      return touch.use != host::Use::Read && may_overlap(touch, {location, bytes});
    });
  });
}

}  // namespace acctune::analysis
