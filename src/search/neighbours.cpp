#include "search/neighbours.h"

#include <algorithm>

#include "codegen/gpu_limits.h"

namespace acctune::search {
namespace {

constexpr int kMostUnrolling = 32;
constexpr int kMostWork = 64;
constexpr int kFirstPreload = 32;
/// A multiprocessor that holds this many threads gives each 64 registers.
constexpr int kFirstResidentThreads = 1024;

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

/// The nests after the first are taken to lie side by side within it.
int threads_of(const ir::Schedule& schedule) {
  int outer = 1;
  int inner = 1;
  for (const ir::Nest& nest : schedule.nests) {
    int threads = 1;
    for (const ir::Axis& axis : nest.axes) threads *= axis.threads();
    int& level = &nest == &schedule.nests.front() ? outer : inner;
    level = std::max(level, threads);
  }
  return outer * inner;
}

/// The numbers of gangs, in all and on a multiprocessor, change by the factor `more` / `fewer`.
void scale_gangs(ir::Schedule& schedule, int more, int fewer) {
  if (schedule.gangs > 0) schedule.gangs = std::max<std::int64_t>(schedule.gangs * more / fewer, 1);
  if (schedule.resident > 0) schedule.resident = std::max(schedule.resident * more / fewer, 1);
}

void add_other_residents(const ir::Schedule& schedule, std::vector<ir::Schedule>& neighbours) {
  if (schedule.resident == 0) {
    neighbours.emplace_back(schedule).resident =
        std::clamp(kFirstResidentThreads / threads_of(schedule), 1, codegen::kMostResident);
    return;
  }
  neighbours.emplace_back(schedule).resident = 0;
  // A fixed number of gangs goes along, so that it still makes whole waves.
  for (const int resident : {schedule.resident * 2, schedule.resident + 1, schedule.resident - 1}) {
    if (resident > 0) scale_gangs(neighbours.emplace_back(schedule), resident, schedule.resident);
  }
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
    ir::Axis& axis = halved.nests[knob.nest].axes[knob.axis];
    axis.width = std::min(axis.width, axis.work);
    neighbours.push_back(halved);
    for (const Knob& other : knobs) {
      if (can_trade(knob, other) && can_double(other, other.in(halved))) other.in(neighbours.emplace_back(halved)) *= 2;
    }
  }
  // The device stays as full as it was.
  for (ir::Schedule& neighbour : neighbours) scale_gangs(neighbour, threads_of(schedule), threads_of(neighbour));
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
  add_other_residents(schedule, neighbours);
  return neighbours;
}

}  // namespace acctune::search
