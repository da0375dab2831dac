#include "analysis/host_flow/array_uses.h"

#include <algorithm>

namespace acctune::analysis {
namespace {

using host::Kind;
using host::Step;

class Finder {
 public:
  Finder(const HostAnalysis& analysis, InstanceId root) : analysis_(analysis), root_(root) {}

  void add_array(Objects objects) {
    std::erase_if(uses_.arrays, [&](Array& array) {
      const bool is_same = intersect(array.objects, objects);
      if (is_same) objects.merge(array.objects);
      return is_same;
    });
    uses_.arrays.push_back({std::move(objects)});
  }

  /// Where the walk has got to.
  struct Path {
    ArrayUse use;
    Objects mapped;
    bool is_in_data = false;
    bool is_in_switch = false;
    bool can_break = false;
    bool can_continue = false;
  };

  /// Returns whether the step may skip what follows it in its function.
  bool walk(Place place, Path path) {
    const Step& step = *place.step;
    const bool is_own_case = path.is_in_switch && !analysis_.program[place.instance].function->has_labels;
    if (step.kind == Kind::Label && !is_own_case) uses_.obstacle = {step.begin, "a jump may arrive here"};
    if (place.instance == root_) note_exit(step, path);
    path.use.place = place;
    Objects touched = analysis_.effects.objects_of(analysis_.effects.own(place).on_host);
    for (const host::Call& call : step.calls) {
      for (const InstanceId callee : analysis_.program.callees(place.instance, call))
        walk_callee(call, callee, path, touched);
    }
    record(touched, nullptr, path);
    for (const host::Item& item : step.items)
      record(analysis_.pointers.objects(place.instance, item.base), &item, path);
    if (step.kind == Kind::Compute) return false;
    return walk_children(place, std::move(path)) || step.jumps;
  }

  Uses finish() && { return std::move(uses_); }

 private:
  void walk_callee(const host::Call& call, InstanceId callee, Path path, Objects& touched) {
    const Effects& inside = analysis_.effects.of_instance(callee);
    if (!inside.has_directive) {
      touched.merge(analysis_.effects.objects_of(inside.on_host));
    } else if (analysis_.program[callee].is_shared) {
      uses_.obstacle = {path.use.place.step->begin,
                        "it calls a function that is recursive, or is called from too many places"};
    } else {
      path.use.is_conditional = path.use.is_conditional || !call.is_certain || path.use.place.step->calls.size() > 1;
      walk({callee, &analysis_.program[callee].function->body}, std::move(path));
    }
  }

  bool walk_children(Place place, Path path) {
    const Step& step = *place.step;
    if (step.kind == Kind::Data) {
      path.is_in_data = true;
      for (const host::Item& item : step.items)
        path.mapped.merge(analysis_.pointers.objects(place.instance, item.base));
    }
    if (step.kind == Kind::Loop) path.use.loop = place;
    path.can_continue = path.can_continue || step.kind == Kind::Loop;
    path.can_break = path.can_break || step.kind == Kind::Loop || step.kind == Kind::Switch;
    path.use.is_conditional = path.use.is_conditional || step.kind == Kind::Branch || step.kind == Kind::Switch;
    path.is_in_switch = path.is_in_switch || step.kind == Kind::Switch;
    bool skips = false;
    bool follows_label = false;
    for (const Step& child : step.children) {
      if (place.instance == root_)
        path.use.statement = {&child,
                              step.kind == Kind::Block && child.is_editable && !(follows_label && child.declares),
                              !step.has_braces || follows_label};  // No directive may stand right after a label.
      follows_label = child.kind == Kind::Label;
      const bool may_skip =
          walk({place.instance, &child}, path) || child.kind == Kind::Break || child.kind == Kind::Continue;
      skips = skips || may_skip;
      path.use.is_conditional = path.use.is_conditional || may_skip;
    }
    return skips;
  }

  void note_exit(const Step& step, const Path& path) {
    const bool leaves = (step.kind == Kind::Break && !path.can_break) ||
                        (step.kind == Kind::Continue && !path.can_continue) || step.kind == Kind::Return;
    if (leaves && path.use.statement.can_be_preceded && step.calls.empty() && !path.is_in_data) {
      uses_.exits.push_back(path.use.statement);
    } else if (leaves || (step.jumps && step.kind != Kind::Break && step.kind != Kind::Continue)) {
      uses_.obstacle = {step.begin, "a jump here may leave the statements"};
    }
  }

  void record(const Objects& objects, const host::Item* item, const Path& path) {
    for (Array& array : uses_.arrays) {
      if (!intersect(array.objects, objects)) continue;
      ArrayUse& use = array.uses.emplace_back(path.use);
      use.item = item;
      use.is_inside_data = intersect(array.objects, path.mapped);
    }
  }

  const HostAnalysis& analysis_;
  InstanceId root_;
  Uses uses_;
};

}  // namespace

Uses find_uses(const HostAnalysis& analysis, InstanceId root, std::span<const Step> steps, bool needs_braces) {
  Finder finder(analysis, root);
  for (const Step& step : steps) {
    analysis.effects.for_each_place({root, &step}, [&](Place place) {
      for (const host::Item& item : place.step->items) {
        Objects objects = analysis.pointers.objects(place.instance, item.base);
        if (!item.is_scalar && !item.name.empty() && !objects.empty()) finder.add_array(std::move(objects));
      }
    });
  }
  Finder::Path path;
  for (const Step& step : steps) {
    path.use.statement = {&step, step.is_editable, needs_braces};
    path.use.is_conditional = finder.walk({root, &step}, path) || path.use.is_conditional;
  }
  return std::move(finder).finish();
}

}  // namespace acctune::analysis
