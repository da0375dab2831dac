#include "analysis/host_flow/objects.h"

#include <algorithm>
#include <iterator>

namespace acctune::analysis {

Objects::Objects(std::initializer_list<ObjectId> objects) {
  for (const ObjectId object : objects) insert(object);
}

bool Objects::contains(ObjectId object) const { return std::ranges::binary_search(sorted_, object); }

bool Objects::insert(ObjectId object) {
  const auto place = std::ranges::lower_bound(sorted_, object);
  if (place != sorted_.end() && *place == object) return false;
  sorted_.insert(place, object);
  return true;
}

void Objects::merge(const Objects& others) {
  if (others.empty() || *this == others) return;
  std::vector<ObjectId> all;
  all.reserve(size() + others.size());
  std::ranges::set_union(sorted_, others.sorted_, std::back_inserter(all));
  sorted_ = std::move(all);
}

void Objects::keep_common(const Objects& others) {
  std::erase_if(sorted_, [&](ObjectId object) { return !others.contains(object); });
}

bool intersect(const Objects& left, const Objects& right) {
  if (left.size() > right.size()) return intersect(right, left);
  return std::ranges::any_of(left, [&](ObjectId object) { return right.contains(object); });
}

}  // namespace acctune::analysis
