#include "analysis/host_flow/scopes.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "analysis/host_flow/scope_plan.h"

namespace acctune::analysis {
namespace {

using host::Kind;
using host::Step;

class ScopeFinder {
 public:
  ScopeFinder(const HostAnalysis& analysis, InstanceId instance, std::vector<Scope>& scopes)
      : analysis_(analysis), instance_(instance), scopes_(scopes) {}

  void add_function() {
    const std::vector<Step>& parts = analysis_.program[instance_].function->body.children;
    const auto body = std::ranges::find(parts, Kind::Block, &Step::kind);
    if (body == parts.end()) return;
    const auto can_bound = [&](const Step& step) {
      return can_end(step) && analysis_.effects.conduct({instance_, &step}).has_directive;
    };
    const auto first = std::ranges::find_if(body->children, can_bound);
    const auto last = std::find_if(body->children.rbegin(), body->children.rend(), can_bound).base();
    if (first < last && (last - first > 1 || first->kind != Kind::Loop)) add({first, last});
    host::for_each_step(*body, [&](const Step& step) {
      if (step.kind == Kind::Loop && can_end(step)) add({&step, 1});
    });
  }

 private:
  static bool can_end(const Step& step) { return step.hook_after != host::kNone; }

  void add(std::span<const Step> steps) {
    const Instance& instance = analysis_.program[instance_];
    if (analysis_.conduct_of(instance_, steps).computes) scopes_.push_back({instance.unit, instance.function, steps});
  }

  const HostAnalysis& analysis_;
  InstanceId instance_;
  std::vector<Scope>& scopes_;
};

/// Takes each scope that reaches a launch, or keeps an item, that those before it do not.
std::vector<size_t> choose_scopes(const HostAnalysis& analysis, std::span<const Scope> scopes, bool only_loops,
                                  const HasTime& has_time) {
  std::vector<size_t> chosen;
  std::set<std::pair<Place, std::string>> served;
  for (size_t index = 0; index < scopes.size() && has_time(); ++index) {
    if (only_loops && !scopes[index].is_loop()) continue;
    const std::optional<ScopePlan> plan = plan_scope(analysis, scopes[index], {});
    if (!plan) continue;
    // To take over from another scope costs a trip home, which one lone directive cannot repay.
    const bool is_lone = !scopes[index].is_loop() && plan->kept.size() <= 1;
    const auto is_served = [&](const auto& service) { return served.contains(service); };
    const auto is_newly_kept = [&](const auto& service) { return !is_served(service) && !service.second.empty(); };
    const bool takes_over = std::ranges::any_of(plan->served, is_served);
    if (plan->served.empty() || (takes_over && (is_lone || std::ranges::none_of(plan->served, is_newly_kept))))
      continue;
    served.insert(plan->served.begin(), plan->served.end());
    chosen.push_back(index);
  }
  return chosen;
}

/// Whether turning the move on changes what any of the plan's scopes does.
bool matters(const HostAnalysis& analysis, std::span<const Scope> scopes, const Placement& without,
             const Placement& with, const HasTime& has_time) {
  const auto size = [&](size_t scope, const Placement& placement) {
    const ScopePlan plan = plan_scope(analysis, scopes[scope], placement).value_or(ScopePlan());
    auto count =
        static_cast<size_t>(std::ranges::count_if(plan.hooks, [](const auto& hook) { return hook.second.offloads; }));
    for (const auto& [site, items] : plan.kept) count += items.size();
    return count;
  };
  return std::ranges::any_of(with.scopes,
                             [&](size_t scope) { return has_time() && size(scope, with) != size(scope, without); });
}

}  // namespace

std::vector<Scope> candidate_scopes(const HostAnalysis& analysis) {
  std::vector<Scope> scopes;
  std::set<const host::Function*> seen;
  for (InstanceId id = 0; std::cmp_less(id, analysis.program.instances().size()); ++id) {
    const host::Function* function = analysis.program[id].function;
    if (!function->is_instance && seen.insert(function).second && analysis.effects.of_instance(id).computes)
      ScopeFinder(analysis, id, scopes).add_function();
  }
  return scopes;
}

std::vector<Placement> propose_placements(const HostAnalysis& analysis, const HasTime& has_time) {
  const std::vector<Scope> scopes = candidate_scopes(analysis);
  std::vector<Placement> placements;
  for (const bool only_loops : {false, true}) {
    Placement placement{choose_scopes(analysis, scopes, only_loops, has_time)};
    if (placement.scopes.empty() || std::ranges::count(placements, placement) > 0) continue;
    placements.push_back(placement);
    for (bool Placement::* move :
         {&Placement::queues, &Placement::offloads, &Placement::keeps_scalars, &Placement::replays}) {
      Placement next = placement;
      next.*move = true;
      const bool is_for_launches = move == &Placement::queues || move == &Placement::replays;
      if (is_for_launches || matters(analysis, scopes, placement, next, has_time))
        placement = placements.emplace_back(next);
    }
  }
  return placements;
}

std::string describe(const HostAnalysis& analysis, const Placement& placement) {
  const std::vector<Scope> scopes = candidate_scopes(analysis);
  std::vector<std::string> places;
  for (const size_t index : placement.scopes) {
    const std::span<const Step> steps = scopes.at(index).steps;
    places.push_back(
        fmt::format("{}:{}-{}", steps.front().begin.file.path(), steps.front().begin.line, steps.back().end.line));
  }
  std::string text = fmt::format("data stays on the device over {}", fmt::join(places, ", "));
  if (placement.offloads) text += "; host loops that fill it run there";
  if (placement.keeps_scalars) text += "; the results of reductions stay there until the host reads them";
  if (placement.queues) text += "; launches are queued";
  if (placement.replays) text += ", and replayed as graphs where they repeat";
  return text;
}

}  // namespace acctune::analysis
