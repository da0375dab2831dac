#include "analysis/host_flow/timeline.h"

#include <utility>

namespace acctune::analysis {

Timeline::Timeline(const LinkedProgram& program, const EffectTable& effects) : program_(program) {
  std::vector<Place> roots;
  for (InstanceId id = 0; std::cmp_less(id, program.instances().size()); ++id) {
    if (program[id].caller != host::kNone) continue;
    const Place& root = roots.emplace_back(id, &program[id].function->body);
    if (!program[id].is_from_outside && !program[id].is_shared) add(root, std::nullopt);
  }
  for (const auto& [place, loop] : loops_)
    timings_[place].loop = loop ? std::optional(timings_[*loop].whole) : std::nullopt;
  for (const Place& root : roots) effects.for_each_place(root, [&](Place place) { timings_.try_emplace(place); });
}

void Timeline::add(Place place, std::optional<Place> loop) {
  const host::Step& step = *place.step;
  const host::Function& function = *program_[place.instance].function;
  // A goto may repeat any part of its function.
  if (!loop && (step.repeats || (&step == &function.body && function.has_labels))) loop = place;
  loops_.emplace_back(place, loop);
  const int begin = ++now_;
  // The calls of one step come in any order, as if it were a loop.
  const std::optional<Place> around_calls = !loop && step.calls.size() > 1 ? place : loop;
  for (const host::Call& call : step.calls) {
    for (const InstanceId callee : program_.callees(place.instance, call))
      if (!program_[callee].is_shared) add({callee, &program_[callee].function->body}, around_calls);
  }
  int own_end = ++now_;
  if (!loop && step.kind == host::Kind::Loop) loop = place;
  if (step.kind != host::Kind::Compute) {
    for (const host::Step& child : step.children) add({place.instance, &child}, loop);
  }
  if (step.kind == host::Kind::Plain) own_end = now_;
  timings_[place] = {{begin, own_end}, {begin, ++now_}};
}

}  // namespace acctune::analysis
