#include "analysis/host_flow/narrowing.h"

#include <algorithm>
#include <array>

#include "analysis/host_flow/overwriting.h"

namespace acctune::analysis {
namespace {

using host::Kind;
using host::Step;

struct Crossings {
  bool in = false;
  bool out = false;

  std::string clause() const {
    constexpr std::array kClauses = {"create", "copyin", "copyout", "copy"};
    return kClauses.at((in ? 1 : 0) + (out ? 2 : 0));
  }
};

/// Whether no other directive can have mapped the objects when the construct is reached. If one may, the clause
/// probably moves nothing, and to name an array that is partly present would be an error.
bool is_alone(const HostAnalysis& analysis, Place construct, const Objects& objects) {
  const Period& own = analysis.timeline[construct].whole;
  return std::ranges::none_of(analysis.timeline.all(), [&](const auto& entry) {
    const auto& [place, timing] = entry;
    return place != construct && std::ranges::any_of(place.step->items, [&](const host::Item& item) {
             return (item.action == host::Action::Other || timing.whole.contains(own)) &&
                    intersect(analysis.pointers.objects(entry.first.instance, item.base), objects);
           });
  });
}

Crossings crossings_of(const HostAnalysis& analysis, Place construct, const host::Item& item, const Objects& excluded) {
  constexpr Crossings kBoth{true, true};
  const Objects objects = analysis.pointers.objects(construct.instance, item.base);
  if (objects.empty() || intersect(objects, excluded) || !analysis.timeline.all().contains(construct)) return kBoth;
  const Effects inside = analysis.effects.whole(construct);
  // The copy to the host undoes what the host writes inside a data construct.
  if (inside.barrier || intersect(analysis.effects.objects_of(inside.on_host, true), objects) ||
      !is_alone(analysis, construct, objects))
    return kBoth;
  const bool is_written = intersect(analysis.effects.objects_of(inside.on_device, true), objects);
  return {!is_overwritten(analysis, construct, item),
          is_written && intersect(analysis.live_after({&construct.instance, 1}, {construct.step, 1}), objects)};
}

bool can_be_named(const host::Item& item) {
  return !item.is_implied || (item.is_whole && item.name.find_first_of(".>") == std::string::npos);
}

}  // namespace

StatementEdits narrow_clauses(const HostAnalysis& analysis, const host::Function& function, const Objects& hoisted,
                              const OtherBuilds& other_builds) {
  const std::vector<InstanceId> instances = analysis.program.instances_of(function);
  Objects excluded = other_builds.named();
  excluded.merge(hoisted);
  StatementEdits edits;
  host::for_each_step(function.body, [&](const Step& step) {
    if ((step.kind != Kind::Data && step.kind != Kind::Compute) || step.is_irregular || !step.is_editable) return;
    if (std::ranges::any_of(instances, [&](InstanceId id) { return other_builds.varies(id, {&step, 1}); })) return;
    for (const host::Item& item : step.items) {
      if (item.action != host::Action::Copy || !item.is_plain || item.is_scalar || !can_be_named(item)) continue;
      Crossings needed;
      for (const InstanceId instance : instances) {
        const Crossings own = crossings_of(analysis, {instance, &step}, item, excluded);
        needed = {needed.in || own.in, needed.out || own.out};
      }
      if (!needed.in || !needed.out) edits[{&step}].narrowed.push_back({item.name, needed.clause(), item.is_implied});
    }
  });
  return edits;
}

}  // namespace acctune::analysis
