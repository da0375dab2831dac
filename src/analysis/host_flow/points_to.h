// Which objects each pointer may lead into, whatever the input and at whatever time.
#pragma once

#include <set>
#include <tuple>

#include "analysis/host_flow/linked_program.h"
#include "analysis/host_flow/objects.h"

namespace acctune::analysis {

/// Stands for all memory that code which cannot be seen may reach.
constexpr ObjectId kOutside = 0;
constexpr std::int64_t kAnyOffset = -1;

struct Location {
  ObjectId object = kOutside;
  std::int64_t offset = kAnyOffset;

  auto operator<=>(const Location&) const = default;
};
using Locations = std::set<Location>;

struct Object {
  InstanceId instance = host::kNone;  ///< That owns or allocates it; kNone for a global.
  const host::Variable* variable = nullptr;
  host::TermId allocation = host::kNone;
  bool has_escaped = false;
  bool is_pointed_to = false;  ///< Some memory holds a pointer to it.
  std::map<std::int64_t, Locations> cells;
};

class PointsTo {
 public:
  explicit PointsTo(const LinkedProgram& program);

  /// Empty for a null pointer.
  Locations locations(InstanceId instance, host::TermId id) const;
  /// kOutside brings all that have escaped with it, so two pointers may lead into one object only if their sets
  /// intersect.
  Objects objects(InstanceId instance, host::TermId term) const;
  void add_object(Objects& objects, ObjectId object) const;
  ObjectId variable(InstanceId instance, int variable) const;
  const Object& operator[](ObjectId id) const { return objects_[id]; }

 private:
  ObjectId object(std::tuple<InstanceId, size_t, std::int64_t> key, Object made) const;
  Locations load(const Locations& from) const;
  void store(const Locations& to, const Locations& values);
  void escape(const Locations& values);
  void propagate(InstanceId instance, const host::Step& step);
  void pass(InstanceId instance, const host::Call& call);
  void solve();
  void meet_outside(InstanceId instance);

  const LinkedProgram& program_;
  // Objects are numbered as they are met.
  mutable std::vector<Object> objects_;
  mutable std::map<std::tuple<InstanceId, size_t, std::int64_t>, ObjectId> numbers_;
  std::map<std::string, ObjectId> external_;
  Objects escaped_;
  bool has_changed_ = false;
};

}  // namespace acctune::analysis
