#include "analysis/host_flow/host_analysis.h"

#include <algorithm>

namespace acctune::analysis {

Effects HostAnalysis::effects_of(InstanceId instance, std::span<const host::Step> steps) const {
  Effects all;
  for (const host::Step& step : steps) all.add(effects.whole({instance, &step}));
  return all;
}

Conduct HostAnalysis::conduct_of(InstanceId instance, std::span<const host::Step> steps) const {
  Conduct all;
  for (const host::Step& step : steps) all.add(effects.conduct({instance, &step}));
  return all;
}

const std::map<ObjectId, int>& HostAnalysis::last_reads() const {
  if (last_reads_) return *last_reads_;
  std::map<ObjectId, int>& times = last_reads_.emplace();
  for (const auto& [place, timing] : timeline.all()) {
    const auto note = [&](ObjectId object) { times[object] = std::max(times[object], timing.own.end); };
    const Effects& own = effects.own(place);
    for (const std::set<Touch>* touches : {&own.on_host, &own.on_device}) {
      for (const Touch& touch : *touches)
        if (touch.use == host::Use::Read) note(touch.location.object);
    }
    for (const host::Item& item : place.step->items)
      for (const Location& location : pointers.locations(place.instance, item.base)) note(location.object);
  }
  return times;
}

Objects HostAnalysis::live_after(std::span<const InstanceId> instances, std::span<const host::Step> steps) const {
  int earliest = Period().end;
  for (const InstanceId instance : instances) {
    const auto last = timeline.all().find({instance, &steps.back()});
    const Timing timing = last != timeline.all().end() ? last->second : Timing();
    earliest = std::min(earliest, timing.loop ? timing.loop->begin : timing.whole.end);
  }
  Objects live;
  for (const auto& [object, time] : last_reads())
    if (time >= earliest) live.insert(object);
  pointers.add_object(live, kOutside);
  return live;
}

const std::vector<Place>& HostAnalysis::writers_of(const Touch& touch) const {
  const auto [entry, is_new] = writers_.try_emplace(touch);
  if (!is_new) return entry->second;
  const auto writes = [&](const Touch& other) {
    return other.use == host::Use::Write && effects.may_overlap(other, touch);
  };
  for (const auto& [place, timing] : timeline.all()) {
    const Effects& own = effects.own(place);
    if (std::ranges::any_of(own.on_host, writes) || std::ranges::any_of(own.on_device, writes))
      entry->second.push_back(place);
  }
  return entry->second;
}

}  // namespace acctune::analysis
