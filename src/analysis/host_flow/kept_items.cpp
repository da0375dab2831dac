#include "analysis/host_flow/kept_items.h"

#include <algorithm>

#include "analysis/host_flow/overwriting.h"

namespace acctune::analysis {
namespace {

using host::Action;
using host::Kind;
using host::Step;

class Chooser {
 public:
  Chooser(const HostAnalysis& analysis, bool keeps_scalars, ScopePlan& plan)
      : analysis_(analysis), keeps_scalars_(keeps_scalars), plan_(plan) {}

  void add_short_lived(Place root) {
    effects_.for_each_place(root, [&](Place place) {
      if (place.step->kind == Kind::Cleanup)
        data_.short_lived.merge(effects_.objects_of(effects_.whole(place).on_host));
    });
  }

  void add_directives(Place root) {
    const int context = root.step->hook;
    add_directive(context, root);
    for (const host::Call& call : root.step->calls) {
      for (const InstanceId callee : analysis_.program.callees(root.instance, call))
        effects_.for_each_place({callee, &analysis_.program[callee].function->body},
                                [&](Place place) { add_directive(context, place); });
    }
    if (root.step->kind == Kind::Compute) return;
    for (const Step& child : root.step->children) add_directives({root.instance, &child});
  }

  KeptData finish() && {
    for (auto& [key, objects] : candidates_) {
      if (refused_.contains(key)) continue;
      data_.objects.merge(objects);
      plan_.kept[key.first].push_back({key.second, std::move(objects), !read_.contains(key)});
    }
    return std::move(data_);
  }

 private:
  using Key = std::pair<KeptSite, std::string>;

  /// Inside a data construct the host's copy and the device's may differ, so both are needed if the host looks.
  bool may_host_look(Place construct, const Objects& objects) const {
    bool may = false;
    effects_.for_each_place({construct.instance, &construct.step->children.front()}, [&](Place place) {
      const Effects& own = effects_.own(place);
      const bool may_run_on_host = own.computes && place.step->children.front().hook != host::kNone;
      may = may || own.barrier || may_run_on_host || intersect(effects_.objects_of(own.on_host), objects);
    });
    return may;
  }

  bool can_keep(Place place, const host::Item& item, const Objects& objects) const {
    // A region may read a scalar through a pointer to it, in a closure, with no item and no access to show for it.
    const auto is_aliased = [&](ObjectId object) {
      return analysis_.pointers[object].has_escaped || analysis_.pointers[object].is_pointed_to;
    };
    if (item.is_scalar && (!keeps_scalars_ || std::ranges::any_of(objects, is_aliased))) return false;
    return !objects.empty() && !intersect(objects, data_.short_lived) &&
           (place.step->kind != Kind::Data || !may_host_look(place, objects));
  }

  void add_directive(int context, Place place) {
    const Step& step = *place.step;
    const size_t unit = analysis_.program[place.instance].unit;
    for (const host::Item& item : step.items) {
      const Key key{{context, unit, step.begin.line}, item.name};
      if (context == host::kNone || !item.is_plain || item.action == Action::Lookup || item.action == Action::Other)
        refused_.insert(key);
      if (refused_.contains(key)) continue;  // Its objects may be all that have escaped, and costly to list.
      Objects objects = analysis_.pointers.objects(place.instance, item.base);
      if (!can_keep(place, item, objects)) {
        refused_.insert(key);
        continue;
      }
      if (item.action != Action::Copy || !is_overwritten(analysis_, place, item)) read_.insert(key);
      candidates_[key].merge(objects);
    }
  }

  const HostAnalysis& analysis_;
  const EffectTable& effects_ = analysis_.effects;
  bool keeps_scalars_;
  ScopePlan& plan_;
  KeptData data_;
  std::map<Key, Objects> candidates_;
  std::set<Key> refused_;
  std::set<Key> read_;  ///< Those whose values the device may need.
};

}  // namespace

KeptData choose_kept_items(const HostAnalysis& analysis, const Scope& scope, bool keeps_scalars, ScopePlan& plan) {
  Chooser chooser(analysis, keeps_scalars, plan);
  const std::vector<InstanceId> instances = analysis.program.instances_of(*scope.function);
  for (const InstanceId instance : instances)
    for (const Step& step : scope.steps) chooser.add_short_lived({instance, &step});
  for (const InstanceId instance : instances)
    for (const Step& step : scope.steps) chooser.add_directives({instance, &step});
  return std::move(chooser).finish();
}

}  // namespace acctune::analysis
