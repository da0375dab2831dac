#include "analysis/host_flow/timeline.h"

#include <algorithm>
#include <span>
#include <utility>

namespace acctune::analysis {

Timeline::Timeline(const LinkedProgram& program, const EffectTable& effects) : program_(program) {
  std::vector<Place> roots;
  for (InstanceId id = 0; std::cmp_less(id, program.instances().size()); ++id) {
    if (program[id].caller != host::kNone) continue;
    const Place& root = roots.emplace_back(id, &program[id].function->body);
    if (!program[id].is_from_outside && !program[id].is_shared) add(root, {});
  }
  for (const auto& [place, around] : arounds_) {
    Timing& timing = timings_[place];
    timing.loop = around.loop ? std::optional(timings_[*around.loop].whole) : std::nullopt;
    if (around.branch) timing.branch = timings_[*around.branch].whole;
    if (around.unskipped) timing.unskipped = timings_[*around.unskipped].whole;
  }
  for (const Place& root : roots) effects.for_each_place(root, [&](Place place) { timings_.try_emplace(place); });
}

void Timeline::add_callees(Place place, const Around& own) {
  for (const host::Call& call : place.step->calls) {
    Around callers = own;
    // The calls of one step come in any order, as if it were a loop.
    if (!callers.loop && place.step->calls.size() > 1) callers.loop = place;
    if (!call.is_certain) callers.branch = callers.unskipped = place;
    for (const InstanceId callee : program_.callees(place.instance, call))
      if (!program_[callee].is_shared) add({callee, &program_[callee].function->body}, callers);
  }
}

bool Timeline::add(Place place, Around around) {
  using host::Kind;
  const host::Step& step = *place.step;
  const host::Function& function = *program_[place.instance].function;
  // A goto may repeat any part of its function.
  if (!around.loop && (step.repeats || (&step == &function.body && function.has_labels))) around.loop = place;
  Around own = around;
  if (function.has_labels) own.branch = own.unskipped = place;
  arounds_.emplace_back(place, own);
  const int begin = ++now_;
  const auto is_not_followed = [&](const host::Call& call) {
    const std::vector<InstanceId>& callees = program_.callees(place.instance, call);
    return callees.empty() || std::ranges::any_of(callees, [&](InstanceId id) { return program_[id].is_shared; });
  };
  if (step.may_abort || std::ranges::any_of(step.calls, is_not_followed)) stops_.push_back(begin);
  add_callees(place, own);
  int own_end = ++now_;
  if (!around.loop && step.kind == Kind::Loop) around.loop = place;
  bool skips = step.jumps || step.kind == Kind::Label;
  for (const host::Step& child :
       std::span(step.children).first(step.kind != Kind::Compute ? step.children.size() : 0)) {
    const Place inner{place.instance, &child};
    if (step.kind != Kind::Block && step.kind != Kind::Data) around.branch = around.unskipped = inner;
    if (!add(inner, around)) continue;
    skips = true;
    around.unskipped = place;
    if (child.kind == Kind::Label) around.branch = around.unskipped = inner;
  }
  if (step.kind == Kind::Plain) own_end = now_;
  timings_[place] = {{begin, own_end}, {begin, ++now_}};
  return skips;
}

bool Timeline::precedes(Place first, const Period& later, bool trusts_returns) const {
  const auto found = timings_.find(first);
  if (found == timings_.end()) return false;
  const Timing& timing = found->second;
  return timing.own.end < later.begin && timing.branch.contains(later) &&
         (trusts_returns || timing.unskipped.contains(later));
}

bool Timeline::may_stop(const Period& period) const {
  const auto first = std::ranges::lower_bound(stops_, period.begin);
  return first != stops_.end() && *first <= period.end;
}

}  // namespace acctune::analysis
