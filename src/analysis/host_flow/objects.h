#pragma once

#include <cstddef>
#include <vector>

namespace acctune::analysis {

/// A variable of one instance, a global, or all that one place in one instance allocates.
using ObjectId = int;

/// A set, as a sorted array: many hold all that has escaped, which can be tens of thousands, and are copied often.
class Objects {
 public:
  Objects() = default;
  Objects(std::initializer_list<ObjectId> objects);

  auto begin() const { return sorted_.begin(); }
  auto end() const { return sorted_.end(); }
  bool empty() const { return sorted_.empty(); }
  size_t size() const { return sorted_.size(); }
  bool contains(ObjectId object) const;
  bool operator==(const Objects&) const = default;

  /// Returns whether it is new.
  bool insert(ObjectId object);
  void merge(const Objects& others);
  /// Keeps those that `others` has too.
  void keep_common(const Objects& others);

 private:
  std::vector<ObjectId> sorted_;
};

bool intersect(const Objects& left, const Objects& right);

}  // namespace acctune::analysis
