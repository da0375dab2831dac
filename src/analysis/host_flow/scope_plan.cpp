#include "analysis/host_flow/scope_plan.h"

#include <algorithm>

#include "analysis/host_flow/kept_items.h"

namespace acctune::analysis {
namespace {

using host::Form;
using host::Kind;
using host::kNone;
using host::Step;
using host::TermId;
/// Instances of one function. They have the same hooks, so what those do must be right for all.
using Instances = std::vector<InstanceId>;

/// Counts the uses of each loop counter in the term. False if the bounds of one depend on another.
bool count_counters(const host::Summary& unit, TermId id, std::map<TermId, int>& counts) {
  if (id == kNone) return true;
  const host::Term& term = unit.terms[id];
  if (term.form != Form::Counter)
    return count_counters(unit, term.first, counts) && count_counters(unit, term.second, counts);
  ++counts[id];
  std::map<TermId, int> in_bounds;
  return count_counters(unit, term.first, in_bounds) && count_counters(unit, term.second, in_bounds) &&
         in_bounds.empty();
}

/// Whether interval arithmetic gives the very first and the very last byte of the access.
bool has_tight_bounds(const host::Summary& unit, const host::Access& access) {
  std::map<TermId, int> counts;
  return count_counters(unit, access.address, counts) &&
         std::ranges::all_of(counts, [](const auto& count) { return count.second == 1; });
}

class Planner {
 public:
  Planner(const HostAnalysis& analysis, const Scope& scope, const Placement& placement)
      : analysis_(analysis), scope_(scope), data_(choose_kept_items(analysis, scope, placement.keeps_scalars, plan_)) {
    if (placement.offloads) choose_offloads();
  }

  std::optional<ScopePlan> plan() && {
    Actions actions;
    for (const Step& step : scope_.steps)
      if (!cover(roots_, step, Nesting{.is_root = true}, actions)) return std::nullopt;
    for (auto& [hook, action] : actions) merge(plan_.hooks[hook], std::move(action));
    for (auto& [hook, action] : in_callees_) merge(plan_.hooks[hook], std::move(action));
    plan_.hooks[{scope_.unit, scope_.steps.back().hook_after}] = {&scope_.steps.back(), true, true};
    plan_.live = analysis_.live_after(roots_, scope_.steps);
    for (const InstanceId root : roots_)
      for (const Step& step : scope_.steps) note_served({root, &step}, kNone);
    return std::move(plan_);
  }

 private:
  using Actions = std::vector<std::pair<HookId, HookPlan>>;

  struct Nesting {
    bool is_root = false;  ///< The step is of the scope's own function.
    bool in_loop = false;  ///< These two count only what lies inside the scope.
    bool in_switch = false;
  };

  static void merge(HookPlan& all, HookPlan one) {
    all.step = one.step;
    all.closes = all.closes || one.closes;
    all.opens = all.opens || one.opens;
    all.offloads = all.offloads || one.offloads;
    std::ranges::move(one.needs, std::back_inserter(all.needs));
  }

  bool is_kept(const Objects& objects) const { return intersect(objects, data_.objects); }
  bool is_array_access(InstanceId instance, const host::Access& access) const {
    return analysis_.program.term(instance, access.address).form != Form::Address;
  }

  /// Whether all that the term loads is the host's, and stays the same during the step.
  bool is_steady(InstanceId instance, TermId id, const Effects& during) const {
    if (id == kNone) return true;
    const host::Term& term = analysis_.program.term(instance, id);
    if (term.form == Form::Load && (is_kept(analysis_.pointers.objects(instance, term.first)) ||
                                    effects_.may_change(during.on_host, instance, term)))
      return false;
    return is_steady(instance, term.first, during) && is_steady(instance, term.second, during);
  }

  /// A device copies only between arrays that are there anyway.
  bool can_offload_bulk(Place place, const Objects& mapped) const {
    const Effects& own = effects_.own(place);
    return !own.barrier && place.step->calls.empty() &&
           std::ranges::all_of(place.step->accesses, [&](const host::Access& access) {
             const Objects objects = analysis_.pointers.objects(place.instance, access.address);
             if (!host::is_bulk_range(analysis_.program.unit_of(place.instance), access)) return !is_kept(objects);
             return !objects.empty() && std::ranges::includes(mapped, objects) && access.is_computable &&
                    is_steady(place.instance, access.address, own);
           });
  }

  bool can_offload(Place place, const Objects& mapped) const {
    if (place.step->bulk != host::Bulk::None) return can_offload_bulk(place, mapped);
    const Effects& own = effects_.own(place);
    if (!effects_.of_instance(place.instance).has_directive &&
        analysis_.program.is_hot(*analysis_.program[place.instance].function))
      return false;
    return !own.barrier && std::ranges::all_of(place.step->accesses, [&](const host::Access& access) {
      if (access.address == kNone) return false;
      const Objects objects = analysis_.pointers.objects(place.instance, access.address);
      if (!is_array_access(place.instance, access)) return !is_kept(objects);
      const bool only_feeds = access.use == host::Use::Read || std::ranges::includes(mapped, objects);
      return only_feeds && !objects.empty() && !intersect(objects, data_.short_lived) && access.is_computable &&
             has_tight_bounds(analysis_.program.unit_of(place.instance), access) &&
             is_steady(place.instance, access.address, own);
    });
  }

  /// What an offloaded loop reads is kept too, which may in turn rule out a loop that was taken before.
  void choose_offloads() {
    std::vector<Place> loops;
    for (const InstanceId root : roots_) {
      for (const Step& step : scope_.steps) {
        effects_.for_each_place({root, &step}, [&](Place place) {
          if (place.step->kind == Kind::Plain && (place.step->region != kNone || place.step->bulk != host::Bulk::None))
            loops.push_back(place);
        });
      }
    }
    const Objects mapped = data_.objects;
    for (const Place& loop : loops) {
      if (!can_offload(loop, mapped)) continue;
      offloaded_.insert(loop.step);
      if (loop.step->bulk != host::Bulk::None) continue;
      for (const host::Access& access : loop.step->accesses)
        if (is_array_access(loop.instance, access))
          data_.objects.merge(analysis_.pointers.objects(loop.instance, access.address));
    }
    for (const Place& loop : loops)
      if (!can_offload(loop, mapped)) offloaded_.erase(loop.step);
  }

  bool uses_device(InstanceId callee) const {
    bool offloads = false;
    if (!offloaded_.empty()) {
      effects_.for_each_place({callee, &analysis_.program[callee].function->body},
                              [&](Place place) { offloads = offloads || offloaded_.contains(place.step); });
    }
    return offloads || effects_.of_instance(callee).has_directive;
  }

  /// Has the hooks inside a function with no directive see to its needs, which they know more exactly than its caller.
  bool cover_helper(InstanceId helper) {
    const auto [entry, is_new] = helped_.try_emplace(helper, false);
    const host::Function& function = *analysis_.program[helper].function;
    if (!is_new || analysis_.program.is_hot(function)) return entry->second;
    Actions actions;
    const std::vector<Obstacle> known = plan_.interruptions;
    const auto closes = [](const auto& action) { return action.second.closes; };
    entry->second = cover({helper}, function.body, {}, actions) &&
                    (effects_.of_instance(helper).barrier || std::ranges::none_of(actions, closes));
    if (entry->second) {
      std::ranges::move(actions, std::back_inserter(in_callees_));
    } else {
      plan_.interruptions = known;
    }
    return entry->second;
  }

  void add_own_needs(Place place, HookPlan& action) const {
    std::optional<Effects> all;  // Costly, and few steps need it.
    for (const host::Access& access : place.step->accesses) {
      Objects objects = analysis_.pointers.objects(place.instance, access.address);
      if (!is_kept(objects)) continue;
      if (access.is_computable && !all) all = effects_.with_callees(place);
      const bool is_exact = access.is_computable && is_steady(place.instance, access.address, *all);
      action.needs.push_back({is_exact ? &access : nullptr, std::move(objects), access.use != host::Use::Read});
    }
  }

  void add_whole_needs(const Effects& effects, HookPlan& action) const {
    for (const bool writes : {false, true}) {
      Objects objects = effects_.objects_of(effects.on_host, writes);
      if (is_kept(objects)) action.needs.push_back({nullptr, std::move(objects), writes});
    }
  }

  /// Adds the step's needs, and those of the callees that do not see to their own. Gives what rules that out.
  std::optional<Obstacle> gather_needs(Place place, HookPlan& action,
                                       std::map<const host::Function*, Instances>& callees) {
    const Step& step = *place.step;
    std::optional<Obstacle> barrier = effects_.own(place).barrier;
    add_own_needs(place, action);
    for (const host::Call& call : step.calls) {
      if (analysis_.program.only_exits(call) && data_.objects.contains(kOutside))
        action.needs.push_back({nullptr, {kOutside}});
      for (const InstanceId callee : analysis_.program.callees(place.instance, call)) {
        const Effects& inside = effects_.of_instance(callee);
        if (uses_device(callee)) {
          callees[analysis_.program[callee].function].push_back(callee);
          continue;
        }
        if ((!inside.barrier && !is_kept(effects_.objects_of(inside.on_host))) || cover_helper(callee)) continue;
        if (!barrier) barrier = inside.barrier;
        add_whole_needs(inside, action);
      }
    }
    return barrier;
  }

  /// A recursive call meets its function unfinished, and so closes the scope.
  bool cover_callee(const Instances& instances) {
    return std::ranges::all_of(instances, [&](InstanceId callee) {
      const auto [entry, is_new] = covered_.try_emplace(callee, false);
      if (is_new) entry->second = cover({callee}, analysis_.program[callee].function->body, {}, in_callees_);
      return entry->second;
    });
  }

  static bool leaves(const Step& step, const Nesting& nesting) {
    if (!nesting.is_root) return false;
    if (step.kind == Kind::Break) return !nesting.in_loop && !nesting.in_switch;
    return step.kind == Kind::Continue ? !nesting.in_loop : step.jumps;
  }

  /// False if the scope cannot be open while the step runs.
  bool cover_open(const Instances& instances, const Step& step, Nesting nesting, Actions& actions) {
    const size_t unit = analysis_.program[instances.front()].unit;
    HookPlan action{.step = &step, .offloads = offloaded_.contains(&step)};
    std::map<const host::Function*, Instances> callees;
    for (const InstanceId instance : instances) {
      if (const std::optional<Obstacle> barrier = gather_needs({instance, &step}, action, callees))
        return interrupt(*barrier);
    }
    if (leaves(step, nesting)) return false;
    if (!callees.empty() && !action.needs.empty())
      return interrupt({step.begin, "one statement both uses the data and calls a function with directives"});
    if (!std::ranges::all_of(callees, [&](const auto& callee) { return cover_callee(callee.second); })) return false;
    action.opens = nesting.is_root &&
                   (!callees.empty() || action.offloads || step.kind == Kind::Data || step.kind == Kind::Compute);
    if (action.opens || !action.needs.empty()) {
      if (step.hook == kNone) return interrupt({step.begin, "no hook can stand before it"});
      actions.emplace_back(HookId{unit, step.hook}, std::move(action));
    }
    if (step.kind == Kind::Compute) {
      const Step& on_host = step.children.front();
      if (on_host.hook != kNone)
        actions.emplace_back(HookId{unit, on_host.hook}, HookPlan{.step = &on_host, .closes = true});
      return true;
    }
    nesting.in_loop = nesting.in_loop || step.kind == Kind::Loop;
    nesting.in_switch = nesting.in_switch || step.kind == Kind::Switch;
    return std::ranges::all_of(step.children,
                               [&](const Step& child) { return cover(instances, child, nesting, actions); });
  }

  /// False if the step can neither run while the scope is open nor close it.
  bool cover(const Instances& instances, const Step& step, const Nesting& nesting, Actions& actions) {
    if (step.kind == Kind::Handler) return true;  // Whatever throws has closed the scope.
    Actions own;
    if (cover_open(instances, step, nesting, own)) {
      std::ranges::move(own, std::back_inserter(actions));
      return true;
    }
    if (step.hook == kNone) return false;
    actions.emplace_back(HookId{analysis_.program[instances.front()].unit, step.hook},
                         HookPlan{.step = &step, .closes = true});
    return true;
  }

  /// `context` is kNone for a step of the scope's own function.
  void note_served(Place place, int context) {
    const Step& step = *place.step;
    const size_t unit = analysis_.program[place.instance].unit;
    if (const auto hook = plan_.hooks.find({unit, step.hook}); hook != plan_.hooks.end() && hook->second.closes) return;
    const int own_context = context != kNone ? context : step.hook;
    if (step.kind == Kind::Compute) plan_.served.emplace(place, "");
    if (const auto site = plan_.kept.find({own_context, unit, step.begin.line});
        site != plan_.kept.end() && !step.items.empty()) {
      for (const KeptItem& item : site->second) plan_.served.emplace(place, item.name);
    }
    for (const host::Call& call : step.calls) {
      for (const InstanceId callee : analysis_.program.callees(place.instance, call)) {
        if (covered_[callee] && noted_.emplace(callee, own_context).second)
          note_served({callee, &analysis_.program[callee].function->body}, own_context);
      }
    }
    if (step.kind == Kind::Compute) return;
    for (const Step& child : step.children) note_served({place.instance, &child}, context);
  }

  bool interrupt(const Obstacle& obstacle) {
    if (std::ranges::count(plan_.interruptions, obstacle) == 0) plan_.interruptions.push_back(obstacle);
    return false;
  }

  const HostAnalysis& analysis_;
  const EffectTable& effects_ = analysis_.effects;
  const Scope& scope_;
  const Instances roots_ = analysis_.program.instances_of(*scope_.function);
  ScopePlan plan_;
  KeptData data_;
  std::set<const Step*> offloaded_;
  std::map<InstanceId, bool> covered_;
  std::map<InstanceId, bool> helped_;
  std::set<std::pair<InstanceId, int>> noted_;
  Actions in_callees_;  ///< These never open the scope, so they do no harm where their caller has closed it.
};

}  // namespace

std::optional<ScopePlan> plan_scope(const HostAnalysis& analysis, const Scope& scope, const Placement& placement) {
  return Planner(analysis, scope, placement).plan();
}

}  // namespace acctune::analysis
