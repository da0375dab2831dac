// Carries a placement plan out, hook by hook. Only the program's first thread does so.
#include <unistd.h>

#include <cfenv>
#include <cstdarg>
#include <cstring>
#include <utility>

#include "runtime/api/operate.h"
#include "runtime/diagnostics/trace.h"
#include "runtime/placement/flows.h"
#include "runtime/placement/offload.h"
#include "runtime/placement/stored_plans.h"

namespace acctune::runtime {
namespace {

using analysis::HookId;
using analysis::HookPlan;

bool is_first_thread() {
  thread_local const bool is_first = ::gettid() == ::getpid();
  return is_first;
}

class Steering {
 public:
  /// Until a plan has begun, a library that is loaded makes it another program.
  void load() {
    if (context_ != nullptr || registered_flows() == stored_.flows) return;
    switch_hooks(0);
    stored_ = read_stored_plans();
    switch_hooks(1);
  }

  void forget(const acctune_flow& flow) { std::ranges::replace(stored_.flows, &flow, nullptr); }

  void reach(const acctune_flow& flow, int number, std::va_list values) {
    const HookId hook{static_cast<size_t>(std::ranges::find(stored_.flows, &flow) - stored_.flows.begin()), number};
    loop_.reset();
    has_done_bulk_ = false;
    open_for(hook);
    if (scope_ == nullptr) return;
    const auto found = scope_->hooks.find(hook);
    if (found == scope_->hooks.end()) return;
    const HookPlan& action = found->second;
    if (action.closes) {
      close(action);
      return;
    }
    if (action.opens) step_ = number;
    if (action.needs.empty()) return;
    values_.clear();
    for (size_t count = action.step->inputs.size(); count > 0; --count) values_.push_back(va_arg(values, long));
    if (action.offloads && action.step->bulk != ir::host::Bulk::None) {
      has_done_bulk_ = run_bulk(hook, action);
    } else if (action.offloads && flow.rounds_exactly != 0 && std::fegetround() == FE_TONEAREST) {
      if (auto sections = sections_of(*action.step, unit(hook), addresses(hook, action)))
        loop_ = {hook, &action, std::move(*sections)};
    }
    if (!loop_ && !has_done_bulk_) meet_needs(hook, action);
  }

  bool take_bulk() { return std::exchange(has_done_bulk_, false); }

  bool run_loop(acctune_site& site, int region, const acctune_argument* arguments) {
    if (!loop_) return false;
    loop_owners_ = {};
    for (const analysis::Need& need : loop_->action->needs) loop_owners_.merge(need.objects);
    bool has_run = false;
    operate(*context_, {"host loop", &site}, on_queue(acc_async_sync), [&](Operation& operation) {
      has_run = !context_->residence.has_given_up() &&
                offload(operation, region_at(site, region), loop_->sections, loop_owners_, arguments);
    });
    const Loop loop = *std::exchange(loop_, std::nullopt);
    if (!has_run) meet_needs(loop.hook, *loop.action);
    return has_run;
  }

 private:
  /// A host loop whose hook has just been reached.
  struct Loop {
    HookId hook;
    const HookPlan* action = nullptr;
    std::vector<LoopSection> sections;
  };

  const ir::host::Summary& unit(HookId hook) const { return stored_.analysis->program.units()[hook.unit]; }
  Addresses addresses(HookId hook, const HookPlan& action) const { return {unit(hook), *action.step, values_}; }

  void switch_hooks(unsigned char state) const {
    for (const StoredPlan& plan : stored_.plans) {
      for (const analysis::ScopePlan& scope : plan.scopes) {
        for (const auto& [hook, action] : scope.hooks)
          if (stored_.flows[hook.unit] != nullptr) stored_.flows[hook.unit]->switches[hook.number] = state;
      }
    }
  }

  /// What a hook does is counted at its statement, as a directive's work is at the directive.
  void at(const Position& position, Work work) {
    const auto [entry, is_new] = sites_.try_emplace(&position);
    if (is_new)
      entry->second = {.number = -1, .file = position.file.path().c_str(), .line = position.line, .function = ""};
    operate(*context_, {"placement plan", &entry->second}, on_queue(acc_async_sync), work, Visit::Uncounted);
  }

  void open_for(HookId hook) {
    const auto opens = [&](const StoredPlan& plan) { return plan.openers.contains(hook); };
    if (scope_ == nullptr) {
      Context* context = std::ranges::any_of(stored_.plans, opens) ? context_of(current_device()) : nullptr;
      if (context == nullptr) return;
      if (std::exchange(context_, context) != context) choose_plan();
    }
    if (plan_ == nullptr || !opens(*plan_)) return;
    const analysis::ScopePlan& scope = plan_->scopes[plan_->openers.at(hook)];
    if (&scope == scope_) return;
    at(scope.hooks.at(hook).step->begin, [&](const Operation& operation) {
      if (scope_ != nullptr) context_->residence.close(operation.caller);
      wake_hooks();
      context_->residence.open([this](const Caller& caller, const Item& item) { return kept(caller, item); },
                               [this] { wake_hooks(); }, plan_->placement.queues, plan_->placement.replays);
    });
    scope_ = &scope;
  }

  void choose_plan() {
    plan_ = stored_.for_device(context_->device->info().key);
    if (plan_ != nullptr && !plan_->scopes.empty() && trace_level(Topic::Regions) > 0)
      trace(fmt::format("Placement plan \"{}\" of {}", to_string(plan_->placement), plan_->device.name));
  }

  void close(const HookPlan& action) {
    at(action.ends ? action.step->end : action.step->begin, [&](const Operation& operation) {
      context_->residence.close(operation.caller, action.ends ? &scope_->live : nullptr);
    });
    scope_ = nullptr;
  }

  bool run_bulk(HookId hook, const HookPlan& action) {
    HostRange to;
    std::optional<HostAddress> from;
    for (const ir::host::Access& access : action.step->accesses) {
      if (!is_bulk_range(unit(hook), access)) continue;
      const std::optional<HostRange> range = addresses(hook, action).range_of(access);
      if (!range || range->bytes == 0) return false;
      if (access.use == ir::host::Use::Write) to = *range;
      if (access.use == ir::host::Use::Read) from = range->begin;
    }
    bool has_run = false;
    at(action.step->begin,
       [&](const Operation& operation) { has_run = context_->residence.overwrite(operation.caller, to, from); });
    return has_run;
  }

  /// The hook then rests, if it would have nothing to do the next time.
  void meet_needs(HookId hook, const HookPlan& action) {
    at(action.step->begin, [&](Operation& operation) {
      operation.may_lag = true;
      for (const analysis::Need& need : action.needs) {
        if (const auto range = need.exact != nullptr ? addresses(hook, action).range_of(*need.exact) : std::nullopt) {
          context_->residence.before_use(operation.caller, *range, need.writes);
        } else {
          context_->residence.before_use(operation.caller, need.objects, need.writes);
        }
      }
      rest_if_idle(hook, action);
    });
  }

  /// A host loop may reach a hook millions of times, and only the first few have anything to do.
  void rest_if_idle(HookId hook, const HookPlan& action) {
    const auto is_met = [&](const analysis::Need& need) {
      return context_->residence.is_settled(need.objects, need.writes, need.writes && need.exact == nullptr);
    };
    if (action.offloads || plan_->openers.contains(hook) || !std::ranges::all_of(action.needs, is_met)) return;
    stored_.flows[hook.unit]->switches[hook.number] = 0;
    resting_.push_back(hook);
  }

  void wake_hooks() {
    for (const HookId hook : resting_)
      if (stored_.flows[hook.unit] != nullptr) stored_.flows[hook.unit]->switches[hook.number] = 1;
    resting_.clear();
  }

  Kept kept(const Caller& caller, const Item& item) const {
    if (loop_) return {&loop_owners_};
    if (caller.site == nullptr || item.name == nullptr) return {};
    const auto flow = std::ranges::find_if(stored_.flows, [&](const acctune_flow* each) {
      return each != nullptr && each->module == caller.site->module;
    });
    const auto site = scope_->kept.find({step_, static_cast<size_t>(flow - stored_.flows.begin()), caller.site->line});
    if (site == scope_->kept.end()) return {};
    const auto found = std::ranges::find(site->second, std::string_view(item.name), &analysis::KeptItem::name);
    return found != site->second.end() ? Kept{&found->objects, found->is_overwritten} : Kept();
  }

  StoredPlans stored_;
  Context* context_ = nullptr;
  const StoredPlan* plan_ = nullptr;            ///< For that context.
  const analysis::ScopePlan* scope_ = nullptr;  ///< Null unless one is open.
  int step_ = 0;                                ///< The last hook that was reached of those that open it.
  std::vector<HookId> resting_;                 ///< Switched off until the kept data changes.
  std::vector<long> values_;
  std::optional<Loop> loop_;
  Owners loop_owners_;
  bool has_done_bulk_ = false;  ///< At the hook that has just been reached.
  std::map<const Position*, acctune_site> sites_;
};

Steering& steering() {
  static auto& instance = *new Steering;
  return instance;
}

constexpr Caller kPlan{"the placement plan"};

}  // namespace
}  // namespace acctune::runtime

using namespace acctune::runtime;

void acctune_register_flow(acctune_flow* flow) {
  guarded(kPlan, [&] { register_flow(*flow); });
}

void acctune_forget_flow(acctune_flow* flow) {
  forget_flow(*flow);
  steering().forget(*flow);
}

void acctune_load_placement() {
  if (is_first_thread()) guarded(kPlan, [] { steering().load(); });
}

void acctune_hook(acctune_flow* flow, int hook, ...) {  // NOLINT(modernize-avoid-variadic-functions): C calls it.
  if (!is_first_thread()) return;
  std::va_list values;
  va_start(values, hook);
  guarded(kPlan, [&] { steering().reach(*flow, hook, values); });
  va_end(values);
}

int acctune_offload(acctune_site* site, int region, const Item*, int, const acctune_argument* arguments,
                    const acctune_order*) {
  return static_cast<int>(is_first_thread() &&
                          guarded({"host loop", site}, [&] { return steering().run_loop(*site, region, arguments); }));
}

int acctune_offload_bulk() { return static_cast<int>(is_first_thread() && steering().take_bulk()); }
