#include "analysis/host_flow/source_placement.h"

#include <algorithm>
#include <utility>

#include "analysis/host_flow/narrowing.h"

namespace acctune::analysis {
namespace {

using host::Kind;
using host::Step;
using Steps = std::span<const Step>;

void add_once(std::vector<Refusal>& refusals, const Refusal& refusal) {
  const auto is_same = [&](const Refusal& other) {
    return other.directive == refusal.directive && other.objects == refusal.objects;
  };
  if (std::ranges::none_of(refusals, is_same)) refusals.push_back(refusal);
}

void refuse(const Array& array, Steps steps, const std::optional<SteadyValues>& values, const Obstacle& obstacle,
            std::vector<Refusal>& refusals) {
  for (const ArrayUse& use : array.uses) {
    if (use.item == nullptr || use.is_inside_data || use.item->name.empty()) continue;
    const host::Item& item = *use.item;
    const auto name = values ? values->spell(use.place, item.base_text, {&item.base, 1}) : std::nullopt;
    // No clause can say such an item in the caller's words, and the callee's would mean something else there.
    if (name && *name != item.base_text && !fits_a_clause(*name)) continue;
    const auto subscripts = values ? values->spell(use.place, item.subscripts, item.bounds) : std::nullopt;
    add_once(refusals, {use.place.step->begin, item.name, name && subscripts ? *name + *subscripts : item.name,
                        array.objects, steps.front().begin, obstacle});
  }
}

/// Works on one function. Its directives must suit all its instances.
class Placer {
 public:
  Placer(const HostAnalysis& analysis, const OtherBuilds& other_builds, const Placement& placement,
         const host::Function& function, Objects& hoisted, StatementEdits& edits, SourcePlacement& result,
         const HasTime& has_time)
      : analysis_(analysis),
        other_builds_(other_builds),
        placement_(placement),
        function_(function),
        instances_(analysis.program.instances_of(function)),
        hoisted_(hoisted),
        hoisted_elsewhere_(hoisted),
        edits_(edits),
        result_(result),
        has_time_(has_time) {}

  /// Tries the longest stretches of the block first, and then what lies inside them.
  void place_in(const Step& step) {
    if (step.kind == Kind::Compute || step.kind == Kind::Plain || step.kind == Kind::Handler || !has_time_() ||
        !conduct_of({&step, 1}).computes)
      return;
    if (step.kind == Kind::Block) {
      for (const Steps stretch : stretches_of(step.children)) place_around(stretch, !step.has_braces);
    }
    for (const Step& child : step.children) {
      const bool is_loop = step.kind == Kind::Block && child.kind == Kind::Loop && child.is_editable;
      if (is_loop) place_around({&child, 1}, !step.has_braces);
      place_in(child);
      if (is_loop && placement_.queues && has_time_()) queue_launches(child, !step.has_braces);
    }
  }

  /// Around loops that only other builds stand in the way of. They are worth advice even if the loop's inside gets a
  /// region.
  std::vector<Refusal> lasting_refusals;

 private:
  Conduct conduct_of(Steps steps) const {
    Conduct all;
    for (const InstanceId instance : instances_) all.add(analysis_.conduct_of(instance, steps));
    return all;
  }

  /// Runs of several statements between barriers, each from a directive to a directive, and single calls. None
  /// begins on one side of a preprocessor conditional and ends on the other, if a shorter one will do.
  std::vector<Steps> stretches_of(Steps steps) const {
    std::vector<Steps> stretches;
    std::vector<const Step*> ends;
    const auto finish = [&] {
      for (auto first = ends.begin(); first != ends.end();) {
        auto last = ends.end() - 1;
        while (last != first && conditional_between(function_, (*first)->begin, (*last)->end)) --last;
        if (last != first || (*first)->kind != Kind::Loop) stretches.emplace_back(*first, *last + 1);
        first = last + 1;
      }
      ends.clear();
    };
    for (const Step& step : steps) {
      const Conduct conduct = conduct_of({&step, 1});
      const bool is_jump = step.jumps || step.kind == Kind::Break || step.kind == Kind::Continue;
      if (conduct.barrier || is_jump || step.kind == Kind::Label) {
        finish();
      } else if (conduct.has_directive && step.is_editable) {
        ends.push_back(&step);
      }
    }
    finish();
    return stretches;
  }

  std::optional<Obstacle> obstacle_to(InstanceId root, Steps steps) const {
    if (!analysis_.timeline.all().contains({root, &steps.front()}) ||
        !analysis_.timeline[{root, &steps.front()}].is_known())
      return Obstacle{steps.front().begin,
                      "its function is recursive, or may be called by code that cannot be seen into"};
    for (InstanceId callee = root; analysis_.program[callee].calling_step != nullptr;
         callee = analysis_.program[callee].caller) {
      const Step& call = *analysis_.program[callee].calling_step;
      if (!call.barrier.empty()) return Obstacle{call.begin, call.barrier};
    }
    return analysis_.conduct_of(root, steps).barrier;
  }

  std::optional<Obstacle> obstacle_in_other_builds(InstanceId root, Steps steps, const Array& array) const {
    for (const ArrayUse& use : array.uses) {
      const Step& step = *use.statement.step;
      if (use.item != nullptr) continue;
      if (auto split = conditional_between(function_, step.begin, step.end, use.statement.needs_braces)) return split;
    }
    return other_builds_.unseen_use(root, steps, array.objects);
  }

  /// Statements that follow each other, such as a warm-up and the loop after it, may each have a region for the array.
  bool is_hoisted_around(Steps steps, const Array& array) const {
    return intersect(array.objects, hoisted_elsewhere_) || std::ranges::any_of(regions_, [&](const auto& region) {
             const auto& [outer, objects] = region;
             return intersect(array.objects, objects) &&
                    lies_between(steps.front().begin, outer.front().begin, outer.back().end);
           });
  }

  std::optional<StatementEdits> edits_for(InstanceId root, Steps steps, bool needs_braces, Objects& hoisted) {
    const Uses uses = find_uses(analysis_, root, steps, needs_braces);
    std::optional<Obstacle> obstacle = obstacle_to(root, steps);
    if (!obstacle) obstacle = uses.obstacle;
    if (!obstacle) obstacle = conditional_between(function_, steps.front().begin, steps.back().end, needs_braces);
    RegionPlan plan{root, steps, needs_braces, {}, uses.exits, placement_.offloads};
    plan.other_builds = &other_builds_;
    std::optional<SteadyValues> values;
    if (analysis_.timeline.all().contains({root, &steps.front()}))
      plan.values = &values.emplace(analysis_, root, steps);
    for (const Array& array : uses.arrays) {
      if (!is_worth_hoisting(array) || is_hoisted_around(steps, array)) continue;
      const std::variant<Hoisted, Obstacle> verdict = obstacle ? *obstacle : hoist(analysis_, *values, root, array);
      if (const auto* refusal = std::get_if<Obstacle>(&verdict)) {
        refuse(array, steps, values, *refusal, result_.refusals);
        continue;
      }
      if (const std::optional<Obstacle> refusal = obstacle_in_other_builds(root, steps, array)) {
        refuse(array, steps, values, *refusal, result_.refusals);
        if (steps.size() == 1 && steps[0].kind == Kind::Loop) refuse(array, steps, values, *refusal, lasting_refusals);
        continue;
      }
      // Only a data construct remembers which arrays swapped pointers led to when it began.
      const auto is_at_head = [&](const ArrayUse& use) { return use.place.step == &steps.front(); };
      const bool fits_one_block = plan.is_one_block() && std::ranges::none_of(uses.arrays, [&](const Array& any) {
                                    return std::ranges::any_of(any.uses, is_at_head);
                                  });
      if (!std::get<Hoisted>(verdict).swapped.empty() && !fits_one_block) continue;
      plan.arrays.push_back(std::get<Hoisted>(verdict));
      hoisted.merge(array.objects);
    }
    return plan.arrays.empty() ? std::nullopt : std::optional(spell_region(analysis_, plan, result_.remarks));
  }

  void place_around(Steps steps, bool needs_braces) {
    Objects hoisted;
    std::optional<StatementEdits> common;
    for (const InstanceId root : instances_) {
      if (!has_time_()) return;
      std::optional<StatementEdits> edits = edits_for(root, steps, needs_braces, hoisted);
      if (!edits || (common && common != edits)) return;
      common = std::move(edits);
    }
    edits_.add(common.value_or(StatementEdits()));
    hoisted_.merge(hoisted);
    regions_.emplace_back(steps, std::move(hoisted));
  }

  /// Adds the loop's compute constructs, if the host can see nothing of them before the loop ends.
  bool can_queue(InstanceId root, const Step& loop, std::vector<const Step*>& launches) const {
    const Effects all = analysis_.effects_of(root, {&loop, 1});
    const Objects on_host = analysis_.effects.objects_of(all.on_host);
    bool can = !all.barrier && !other_builds_.unseen_use(root, {&loop, 1}, analysis_.effects.objects_of(all.on_device));
    host::for_each_step(loop, [&](const Step& step) {
      const bool is_unfit = step.kind == Kind::Data || step.kind == Kind::Directive || step.kind == Kind::Label ||
                            step.kind == Kind::Return || step.kind == Kind::Goto;
      can = can && !is_unfit && !step.is_irregular && step.calls.empty() && (&step == &loop || !edits_.has(step));
      if (step.kind != Kind::Compute) return;
      launches.push_back(&step);
      can =
          can && step.is_editable && !step.children[0].prints &&
          std::ranges::all_of(step.accesses, &host::Access::bytes) &&
          std::ranges::all_of(step.items, [&](const host::Item& item) {
            return item.is_plain && !item.is_scalar && !intersect(analysis_.pointers.objects(root, item.base), on_host);
          });
    });
    return can;
  }

  void queue_launches(const Step& loop, bool needs_braces) {
    std::vector<const Step*> launches;
    if (!std::ranges::all_of(instances_, [&](InstanceId root) { return can_queue(root, loop, launches); }) ||
        launches.empty() || conditional_between(function_, loop.begin, loop.end, needs_braces))
      return;
    // A data construct around the loop would end before the wait, so then the launches that it holds stay as they are.
    const auto is_construct = [](const std::string& directive) { return directive.starts_with("data"); };
    if (edits_.has(loop) && std::ranges::any_of(edits_[{&loop}].before, is_construct)) return;
    StatementEdits edits;
    for (const Step* launch : launches) edits[{launch}].clause = "async";
    edits[{&loop, true, needs_braces}].after = {"wait"};
    edits_.add(edits);
  }

  const HostAnalysis& analysis_;
  const OtherBuilds& other_builds_;
  const Placement& placement_;
  const host::Function& function_;
  std::vector<InstanceId> instances_;
  Objects& hoisted_;
  Objects hoisted_elsewhere_;  ///< In other functions.
  std::vector<std::pair<Steps, Objects>> regions_;
  StatementEdits& edits_;
  SourcePlacement& result_;
  const HasTime& has_time_;
};

}  // namespace

SourcePlacement place_in_source(const HostAnalysis& analysis, const Placement& placement, const HasTime& has_time) {
  SourcePlacement result;
  StatementEdits edits;
  Objects hoisted;
  const OtherBuilds other_builds(analysis);
  std::vector<Refusal> lasting;
  std::set<const host::Function*> seen;
  for (const Instance& instance : analysis.program.instances()) {
    if (instance.function->is_instance || !seen.insert(instance.function).second) continue;
    Placer placer(analysis, other_builds, placement, *instance.function, hoisted, edits, result, has_time);
    placer.place_in(instance.function->body);
    std::ranges::move(placer.lasting_refusals, std::back_inserter(lasting));
  }
  for (const host::Function* function : seen)
    if (has_time()) edits.add(narrow_clauses(analysis, *function, hoisted, other_builds));
  result.edits = edits.list();
  std::erase_if(result.refusals,
                [&](const Refusal& refusal) { return std::ranges::includes(hoisted, refusal.objects); });
  for (const Refusal& refusal : lasting) add_once(result.refusals, refusal);
  return result;
}

}  // namespace acctune::analysis
