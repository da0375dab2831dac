#include "analysis/host_flow/host_analysis.h"

namespace acctune::analysis {

Effects HostAnalysis::effects_of(InstanceId instance, std::span<const host::Step> steps) const {
  Effects all;
  for (const host::Step& step : steps) all.add(effects.whole({instance, &step}));
  return all;
}

Objects HostAnalysis::live_after(InstanceId instance, std::span<const host::Step> steps) const {
  Period later;
  if (const auto last = timeline.all().find({instance, &steps.back()}); last != timeline.all().end()) {
    const Timing& timing = last->second;
    later.begin = timing.loop ? timing.loop->begin : timing.whole.end;
  }
  Objects live;
  pointers.add_object(live, kOutside);
  for (const auto& [place, timing] : timeline.all()) {
    if (!timing.own.overlaps(later)) continue;
    const Effects& own = effects.own(place);
    for (const std::set<Touch>* touches : {&own.on_host, &own.on_device}) {
      for (const Touch& touch : *touches)
        if (touch.use == host::Use::Read) live.insert(touch.location.object);
    }
    for (const host::Item& item : place.step->items) live.merge(pointers.objects(place.instance, item.base));
  }
  return live;
}

}  // namespace acctune::analysis
