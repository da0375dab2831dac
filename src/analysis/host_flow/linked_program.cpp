#include "analysis/host_flow/linked_program.h"

#include <algorithm>
#include <set>

namespace acctune::analysis {
namespace {

constexpr size_t kMostInstancesOfOne = 48;
constexpr size_t kMostInstances = 4000;

}  // namespace

LinkedProgram::LinkedProgram(std::vector<host::Summary> summaries) : units_(std::move(summaries)) {
  std::set<std::string> called_back;
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    called_back.insert(units_[unit].called_back.begin(), units_[unit].called_back.end());
    for (const host::Function& function : units_[unit].functions) {
      if (function.is_external) {
        external_.emplace(function.symbol, Definition{unit, &function});
      } else {
        internal_.emplace(std::pair(unit, function.symbol), Definition{unit, &function});
      }
    }
  }
  is_open_ = !external_.contains("main") || calls_unseen_user_code();
  add_roots(called_back);
  for (size_t id = 0; id < instances_.size(); ++id) expand(static_cast<InstanceId>(id));
}

void LinkedProgram::add_roots(const std::set<std::string>& called_back) {
  // The initialisers of globals, which have no symbol, come before main.
  for (const auto& [key, start] : internal_)
    if (key.second.empty()) instantiate({start.unit, start.function});
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    for (const host::Function& function : units_[unit].functions) {
      const bool is_main = function.is_external && function.symbol == "main";
      const bool is_named_outside =
          function.is_external && ((is_open_ && !is_main) || called_back.contains(function.symbol));
      if (is_main) instantiate({unit, &function});
      if (!function.is_called_back && !is_named_outside) continue;
      has_callbacks_ = true;
      instantiate({.unit = unit, .function = &function, .is_from_outside = true});
    }
  }
}

std::vector<LinkedProgram::Definition> LinkedProgram::definitions_of(size_t unit, const host::Call& call) const {
  std::vector<Definition> found;
  if (call.symbol.empty() || call.is_system) return found;
  if (const auto own = internal_.find({unit, call.symbol}); own != internal_.end()) return {own->second};
  for (auto [entry, end] = external_.equal_range(call.symbol); entry != end; ++entry) found.push_back(entry->second);
  return found;
}

bool LinkedProgram::calls_unseen_user_code() const {
  bool found = false;
  for (size_t unit = 0; unit < units_.size(); ++unit) {
    found = found || std::ranges::any_of(units_[unit].called_back,
                                         [&](const std::string& symbol) { return !external_.contains(symbol); });
    for (const host::Function& function : units_[unit].functions) {
      host::for_each_step(function.body, [&](const host::Step& step) {
        found = found || std::ranges::any_of(step.calls, [&](const host::Call& call) {
                  if (call.is_system)
                    return call.symbol == "dlopen" || call.symbol == "dlsym" || call.symbol == "set_terminate";
                  return !call.symbol.empty() && definitions_of(unit, call).empty();
                });
      });
    }
  }
  return found;
}

InstanceId LinkedProgram::instantiate(const Instance& wanted) {
  std::vector<InstanceId>& known = by_function_[wanted.function];
  InstanceId reused = wanted.caller;
  while (reused != host::kNone && instances_[reused].function != wanted.function) reused = instances_[reused].caller;
  const bool is_full = known.size() >= kMostInstancesOfOne || (instances_.size() >= kMostInstances && !known.empty());
  if (reused == host::kNone && is_full && wanted.caller != host::kNone) reused = known.back();
  if (reused != host::kNone) {
    instances_[reused].is_shared = true;
    return reused;
  }
  instances_.push_back(wanted);
  return known.emplace_back(static_cast<InstanceId>(instances_.size()) - 1);
}

void LinkedProgram::expand(InstanceId id) {
  host::for_each_step(instances_[id].function->body, [&](const host::Step& step) {
    for (const host::Call& call : step.calls) {
      std::vector<InstanceId> callees;
      for (const auto& [unit, function] : definitions_of(instances_[id].unit, call))
        callees.push_back(instantiate({unit, function, id, &step, &call}));
      instances_[id].callees[call.number] = std::move(callees);
    }
  });
}

std::vector<InstanceId> LinkedProgram::instances_of(const host::Function& function) const {
  const auto found = by_function_.find(&function);
  return found != by_function_.end() ? found->second : std::vector<InstanceId>();
}

bool LinkedProgram::only_exits(const host::Call& call) const {
  return call.is_system && call.symbol == "exit" && !has_callbacks_ && !is_open_;
}

bool LinkedProgram::may_catch(InstanceId id) const {
  for (; id != host::kNone; id = instances_[id].caller) {
    const Instance& instance = instances_[id];
    if (instance.is_shared || instance.is_from_outside || instance.function->catches || unit_of(id).version < 2)
      return true;
  }
  return is_open_;
}

bool LinkedProgram::is_hot(const host::Function& function) const {
  return std::ranges::any_of(instances_of(function), [&](InstanceId id) {
    for (; instances_[id].caller != host::kNone; id = instances_[id].caller)
      if (instances_[id].is_shared || instances_[id].calling_step->repeats) return true;
    return instances_[id].function->is_called_back;
  });
}

}  // namespace acctune::analysis
