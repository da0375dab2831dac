// What a step does to which objects, with all that it holds and calls.
#pragma once

#include <functional>
#include <optional>

#include "analysis/host_flow/points_to.h"

namespace acctune::analysis {

/// A step of one instance.
struct Place {
  InstanceId instance = host::kNone;
  const host::Step* step = nullptr;

  auto operator<=>(const Place&) const = default;
};

struct Touch {
  Location location;
  std::int64_t bytes = 0;  ///< 0 stands for any.
  host::Use use = host::Use::Read;

  auto operator<=>(const Touch&) const = default;
};

struct Obstacle {
  Position position;
  std::string reason;

  bool operator==(const Obstacle&) const = default;
};

/// The part of some effects that is cheap to gather.
struct Conduct {
  std::optional<Obstacle> barrier;
  bool has_directive = false;
  bool computes = false;

  void add(const Conduct& other);
};

struct Effects : Conduct {
  std::set<Touch> on_host;
  std::set<Touch> on_device;

  void add(const Effects& other);
};

class EffectTable {
 public:
  EffectTable(const LinkedProgram& program, const PointsTo& pointers) : program_(program), pointers_(pointers) {}

  /// Without those of its children and its callees.
  const Effects& own(Place place) const;
  /// With its callees', but not its children's.
  Effects with_callees(Place place) const;
  Effects whole(Place place) const;
  /// The same as that of `whole`.
  Conduct conduct(Place place) const;
  const Effects& of_instance(InstanceId instance) const;

  /// Visits the step, all inside it, and once each those of the instances that they call. It does not enter the
  /// statement of a compute construct.
  void for_each_place(Place place, const std::function<void(Place)>& visit) const;
  /// The same without the step's children.
  void for_each_own_place(Place place, const std::function<void(Place)>& visit) const;

  Objects objects_of(const std::set<Touch>& touches, bool only_changed = false) const;
  bool may_overlap(const Touch& left, const Touch& right) const;
  /// Whether any of the touches may change the bytes that the Load term reads.
  bool may_change(const std::set<Touch>& touches, InstanceId instance, const host::Term& load) const;

 private:
  void walk(Place place, std::set<InstanceId>& seen, bool enters_device, const std::function<void(Place)>& visit) const;

  const LinkedProgram& program_;
  const PointsTo& pointers_;
  mutable std::map<Place, Effects> own_;
  mutable std::map<InstanceId, Effects> instances_;
};

}  // namespace acctune::analysis
