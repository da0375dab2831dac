// The host summaries of a whole program, with each call tied to its callee.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "ir/host_flow.h"

namespace acctune::analysis {

namespace host = ir::host;

using InstanceId = int;

/// A function as one chain of calls reaches it, so that what different callers pass is kept apart.
struct Instance {
  size_t unit = 0;
  const host::Function* function = nullptr;
  InstanceId caller = host::kNone;
  const host::Step* calling_step = nullptr;
  const host::Call* call = nullptr;
  bool is_shared = false;        ///< Other calls reach it too: it is recursive, or has too many callers to tell apart.
  bool is_from_outside = false;  ///< Code that cannot be seen calls it, with any arguments and at any time.
  /// By the call's number; empty if the callee cannot be seen. The linker may pick any copy of an inline function.
  std::map<int, std::vector<InstanceId>> callees;
};

class LinkedProgram {
 public:
  explicit LinkedProgram(std::vector<host::Summary> summaries);
  LinkedProgram(const LinkedProgram&) = delete;
  LinkedProgram& operator=(const LinkedProgram&) = delete;

  const std::vector<host::Summary>& units() const { return units_; }
  const std::vector<Instance>& instances() const { return instances_; }
  const Instance& operator[](InstanceId id) const { return instances_[id]; }
  const host::Summary& unit_of(InstanceId id) const { return units_[instances_[id].unit]; }
  const host::Term& term(InstanceId id, host::TermId term) const { return unit_of(id).terms[term]; }
  const std::vector<InstanceId>& callees(InstanceId id, const host::Call& call) const {
    return instances_[id].callees.at(call.number);
  }
  std::vector<InstanceId> instances_of(const host::Function& function) const;

  /// Whether it has code of the user's that no summary shows, which may use every external name.
  bool is_open() const { return is_open_; }
  /// Whether the call only ends the program, and no code of the user's runs after it.
  bool only_exits(const host::Call& call) const;
  /// Whether an exception from the instance may do anything but end the program at once.
  bool may_catch(InstanceId id) const;
  /// Whether an inner loop, several threads or a signal handler may call the function.
  bool is_hot(const host::Function& function) const;

 private:
  struct Definition {
    size_t unit = 0;
    const host::Function* function = nullptr;
  };

  std::vector<Definition> definitions_of(size_t unit, const host::Call& call) const;
  bool calls_unseen_user_code() const;
  InstanceId instantiate(const Instance& wanted);
  void add_roots(const std::set<std::string>& called_back);
  void expand(InstanceId id);

  std::vector<host::Summary> units_;
  std::multimap<std::string, Definition> external_;
  std::map<std::pair<size_t, std::string>, Definition> internal_;
  std::vector<Instance> instances_;
  std::map<const host::Function*, std::vector<InstanceId>> by_function_;
  bool is_open_ = false;
  bool has_callbacks_ = false;
};

}  // namespace acctune::analysis
