#include "search/neighbours.h"

namespace acctune::search {
namespace {

constexpr int kMostUnrolling = 32;
constexpr int kMostWork = 64;
constexpr int kFirstPreload = 32;

/// One size of one axis.
struct Knob {
  size_t nest = 0;
  size_t axis = 0;
  int ir::Axis::* size = nullptr;

  int& in(ir::Schedule& schedule) const { return schedule.nests[nest].axes[axis].*size; }
  bool counts_threads() const { return size == &ir::Axis::lanes || size == &ir::Axis::workers; }
};

std::vector<int ir::Axis::*> sizes_to_change(const ir::Axis& axis) {
  std::vector<int ir::Axis::*> sizes;
  if (axis.is_parallel()) sizes.push_back(axis.lanes > 1 ? &ir::Axis::lanes : &ir::Axis::workers);
  if (axis.gang) sizes.push_back(&ir::Axis::work);
  if (axis.unroll > 0) sizes.push_back(&ir::Axis::unroll);
  if (axis.stage > 0 && axis.tile() == 1) sizes.push_back(&ir::Axis::stage);
  if (axis.split > 1) sizes.push_back(&ir::Axis::split);
  if (axis.lanes > 1 && axis.work > 1) sizes.push_back(&ir::Axis::width);
  return sizes;
}

std::vector<Knob> knobs_of(const ir::Schedule& schedule) {
  std::vector<Knob> knobs;
  for (size_t nest = 0; nest < schedule.nests.size(); ++nest) {
    for (size_t index = 0; index < schedule.nests[nest].axes.size(); ++index) {
      for (const auto size : sizes_to_change(schedule.nests[nest].axes[index])) knobs.push_back({nest, index, size});
    }
  }
  return knobs;
}

bool can_double(const Knob& knob, int size) {
  return knob.counts_threads() || knob.size == &ir::Axis::split ||
         size < (knob.size == &ir::Axis::work ? kMostWork : kMostUnrolling);
}

/// Moving a factor between these keeps the size of a gang, of a tile, or of a thread's share of one.
bool can_trade(const Knob& from, const Knob& to) {
  const auto is_share = [](const Knob& knob) { return knob.counts_threads() || knob.size == &ir::Axis::work; };
  if (!is_share(from) || !is_share(to)) return false;
  const bool is_same_axis = from.nest == to.nest && from.axis == to.axis;
  return is_same_axis != (from.counts_threads() == to.counts_threads());
}

}  // namespace

std::vector<ir::Schedule> neighbours_of(const ir::Schedule& schedule) {
  std::vector<ir::Schedule> neighbours;
  ir::Schedule original = schedule;
  const std::vector<Knob> knobs = knobs_of(schedule);
  for (const Knob& knob : knobs) {
    if (can_double(knob, knob.in(original))) knob.in(neighbours.emplace_back(schedule)) *= 2;
    if (knob.in(original) % 2 != 0) continue;
    ir::Schedule halved = schedule;
    knob.in(halved) /= 2;
    neighbours.push_back(halved);
    for (const Knob& other : knobs) {
      if (can_trade(knob, other) && can_double(other, other.in(halved))) other.in(neighbours.emplace_back(halved)) *= 2;
    }
  }
  if (schedule.gangs > 1) {
    for (const std::int64_t gangs : {schedule.gangs * 2, schedule.gangs / 2, std::int64_t{0}}) {
      neighbours.emplace_back(schedule).gangs = gangs;
    }
  }
  neighbours.emplace_back(schedule).folds = !schedule.folds;
  if (schedule.preload == 0) {
    neighbours.emplace_back(schedule).preload = kFirstPreload;
  } else {
    for (const int loads : {schedule.preload * 2, schedule.preload / 2, 0})
      neighbours.emplace_back(schedule).preload = loads;
  }
  for (const int resident : {schedule.resident * 2, schedule.resident + 1, schedule.resident - 1}) {
    if (resident >= 0 && resident != schedule.resident) neighbours.emplace_back(schedule).resident = resident;
  }
  return neighbours;
}

}  // namespace acctune::search
