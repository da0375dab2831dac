// Clauses leave much open: where the lanes go, how many there are, how a collapsed nest is walked. A few ways to
// fill that in are laid out, and the cost model picks one.
#include <algorithm>
#include <bit>

#include "codegen/launch_values.h"
#include "codegen/scheduling/hints.h"
#include "codegen/thread_layout.h"

namespace acctune::codegen {
namespace {

/// A later choice has to be clearly better, so that similar shapes share one compiled kernel.
constexpr double kMargin = 0.97;
/// A body of so many operations has little overhead to share, and interleaving it only runs out of registers.
constexpr double kLongBody = 120;

enum class LanesOn : std::uint8_t { Outermost, Next, Innermost };

/// One way to decide what the hints leave open.
struct Choice {
  LanesOn lanes_on = LanesOn::Outermost;
  int lanes = 128;
  int threads = 128;   ///< Workers fill a gang up to this.
  int rows = 0;        ///< Not 0: the loops that share the lanes are tiled, with this many rows, and not collapsed.
  int work = 1;        ///< Along the lanes,
  int outer_work = 1;  ///< and across them.
};

std::vector<Choice> choices_for(const Target& target) {
  using enum LanesOn;
  if (target.kind == TargetKind::Cpu)
    return {{Outermost, 256, 1, 1}, {Outermost, 16, 1, 1}, {Next, 256, 1}, {Innermost, 256, 1}, {Outermost, 1, 1}};
  std::vector<Choice> choices{{Outermost, 128, 128},
                              {Outermost, 256, 256, 0, 4},
                              {Outermost, 128, 128, 1},
                              {Outermost, 128, 128, 1, 1, 4},
                              {Outermost, 256, 256, 4, 1, 4},
                              {Outermost, 256, 256, 8, 1, 4},
                              {Outermost, 256, 256, 32, 1, 4},
                              {Outermost, 256, 256, 16, 1, 4},
                              {Outermost, 256, 256, 2, 1, 4},
                              {Outermost, 128, 128, 8, 4, 4},
                              {Outermost, 256, 256, 16, 4, 8},
                              {Outermost, 64, 64},
                              {Outermost, 32, 32}};
  for (const LanesOn lanes_on : {Next, Innermost}) {
    for (const int lanes : {32, 128, 8, 4, 256})
      choices.push_back({lanes_on, lanes, std::max(lanes, lanes < 32 ? 256 : 128)});
  }
  return choices;
}

/// Loops that one collapse or tile clause reaches, or that no clause tells apart.
struct Group {
  std::vector<int> loops;
  LoopHint hint;

  bool has_lanes() const { return hint.levels.vector || !hint.tile.empty(); }
};

int largest_divisor(int number, int limit) {
  int divisor = std::clamp(limit, 1, number);
  while (number % divisor != 0) --divisor;
  return divisor;
}

int first_set(std::initializer_list<int> values) {
  return *std::ranges::find_if(values, [](int value) { return value > 0; });
}

class Planner {
 public:
  Planner(const LoopTree& tree, const CostModel& model, const Hints& hints, const Choice& choice)
      : tree_(tree), model_(model), hints_(hints), choice_(choice) {
    for (const int root : tree.roots_in(analysis::kNoLoop)) plan(root, true);
    schedule.nests.insert(schedule.nests.end(), staged_.begin(), staged_.end());
    if (hints.sizes.gangs > 0) schedule.gangs = hints.sizes.gangs;
    const auto has_gangs = [](const ir::Nest& nest) { return std::ranges::any_of(nest.axes, &ir::Axis::gang); };
    if (std::ranges::none_of(schedule.nests, has_gangs)) schedule.gangs = 0;
  }

  ir::Schedule schedule;

 private:
  /// Whether the loop, of which nothing is said, would have all its threads update one word that is its parent's own.
  bool would_contend(int loop) const {
    const analysis::AccessMap& map = tree_.situation.kernel.analysis->map;
    const int parent = tree_.loops[loop].parent;
    return !hints_.loops[loop].says_where() && std::ranges::any_of(map.accesses, [&](const analysis::Access& access) {
      const auto follows = [&](int moving) {
        return std::ranges::any_of((access.offset + access.row).atoms(),
                                   [&](analysis::AtomId id) { return map.atoms[id].depends.contains(moving); });
      };
      return access.is_atomic && access.writes && access.loop == loop && !follows(loop) && follows(parent);
    });
  }

  std::vector<Group> groups_from(int first) const {
    const std::vector<int> band = tree_.band(first);
    std::vector<Group> groups;
    for (size_t k = 0; k < band.size();) {
      const LoopHint& hint = hints_.loops[band[k]];
      const size_t end = std::min(band.size(), k + std::max<size_t>(hint.collapse, hint.tile.size()));
      // A loop inside the lanes, of which nothing is said, stays as it is.
      if (!groups.empty() && !hint.says_where() && (groups.back().has_lanes() || would_contend(band[k]))) break;
      if (groups.empty() || hint.says_where()) groups.push_back({.hint = hint});
      while (k < end) groups.back().loops.push_back(band[k++]);
    }
    return groups;
  }

  bool is_said_inside(int loop, bool ir::Levels::* level) const {
    return tree_.any_inside(
        loop, [&](int inner) { return hints_.loops[inner].levels.*level || !hints_.loops[inner].tile.empty(); });
  }

  bool takes_lanes(int last, const std::vector<int>& inner, bool is_outermost) const {
    if (!tree_.is_parallel(last) || is_said_inside(last, &ir::Levels::vector) ||
        is_said_inside(last, &ir::Levels::worker))
      return false;
    return inner.empty() || choice_.lanes_on == LanesOn::Outermost ||
           (choice_.lanes_on == LanesOn::Next && !is_outermost);
  }

  void plan(int first, bool is_outermost) {
    std::vector<Group> groups = groups_from(first);
    const int last = groups.back().loops.back();
    std::vector<int> inner = tree_.roots_in(last);
    std::erase_if(inner, [&](int root) { return would_contend(root); });
    const auto anywhere = [&](const auto& test) { return std::ranges::any_of(groups, test); };
    if (!tree_.is_parallel(first)) groups.front().hint = {};
    if (!anywhere(&Group::has_lanes)) groups.back().hint.levels.vector = takes_lanes(last, inner, is_outermost);
    const bool has_gangs = tree_.loops[first].may_be_gang;
    groups.front().hint.levels.gang = has_gangs;

    ir::Nest nest;
    for (const Group& group : groups)
      add_axes(group, has_gangs && group.hint.levels.gang, is_outermost && groups.size() == 1, nest);
    const bool has_workers = anywhere([](const Group& group) { return group.hint.levels.worker; }) ||
                             is_said_inside(last, &ir::Levels::worker);
    if (is_outermost && !has_workers && !groups.front().has_lanes() && tree_.is_parallel(first))
      fill_with_workers(nest, last);
    if (std::ranges::any_of(nest.axes, &ir::Axis::is_parallel)) schedule.nests.push_back(nest);
    if (anywhere(&Group::has_lanes)) return;
    for (const int root : inner) plan(root, false);
  }

  int lanes_of(const LoopHint& hint) const { return first_set({hint.sizes.lanes, hints_.sizes.lanes, choice_.lanes}); }

  void fill_with_workers(ir::Nest& nest, int last) const {
    int lanes = 1;
    for (const ir::Axis& axis : nest.axes) lanes *= axis.lanes;
    if (lanes == 1) lanes = lanes_of({});
    tree_.any_inside(last, [&](int inner) {
      if (hints_.loops[inner].sizes.lanes > 0) lanes = hints_.loops[inner].sizes.lanes;
      return false;
    });
    nest.axes.front().workers = first_set({hints_.sizes.workers, choice_.threads / lanes, 1});
  }

  void add_axes(const Group& group, bool gang, bool is_alone, ir::Nest& nest) {
    const LoopHint& hint = group.hint;
    if (gang && hint.sizes.gangs > 0) schedule.gangs = std::max<std::int64_t>(schedule.gangs, 1) * hint.sizes.gangs;
    if (!hint.tile.empty()) {
      add_tiles(group, gang, nest);
      return;
    }
    ir::Axis axis{.loops = group.loops, .gang = gang};
    if (hint.levels.vector) axis.lanes = lanes_of(hint);
    if (hint.levels.worker)
      axis.workers = first_set({hint.sizes.workers, hints_.sizes.workers, choice_.threads / lanes_of(hint), 1});
    if (hint.levels.vector) {
      const auto lane_loop = std::ranges::find(axis.loops, model_.best_for_lanes(axis.loops));
      std::rotate(lane_loop, lane_loop + 1, axis.loops.end());
    }
    // Work along two axes pays only as a register tile for an inner loop.
    const std::vector<int>& inner = tree_.loops[group.loops.back()].children;
    const bool is_register_tile = choice_.work > 1 && choice_.outer_work > 1;
    is_alone = is_alone && (!is_register_tile || (!inner.empty() && axis.loops.size() > 1));
    is_alone = is_alone && tree_.loops[group.loops.back()].operations < kLongBody;
    if (hint.levels.vector && is_alone) axis.work = choice_.work;
    if (!hint.levels.vector || !is_alone || choice_.rows == 0 || axis.loops.size() == 1 ||
        axis.lanes % choice_.rows != 0) {
      nest.axes.push_back(std::move(axis));
      return;
    }
    const size_t first = nest.axes.size();
    for (size_t k = 0; k + 1 < axis.loops.size(); ++k) nest.axes.push_back({.loops = {axis.loops[k]}, .gang = gang});
    nest.axes[is_register_tile || choice_.rows == 1 ? first : nest.axes.size() - 1].work = choice_.outer_work;
    nest.axes.back().workers = choice_.rows * axis.workers;
    nest.axes.push_back({.loops = {axis.loops.back()},
                         .gang = gang,
                         .lanes = axis.lanes / choice_.rows,
                         .work = axis.work,
                         .width = axis.work});
    constexpr int kSlab = 16;
    for (const int loop : inner) {
      if (is_register_tile && tree_.loops[loop].children.empty())
        staged_.push_back({{{.loops = {loop}, .unroll = kSlab, .stage = kSlab}}});
    }
  }

  /// Gangs take the tiles, and threads take the elements, as far as there are threads.
  void add_tiles(const Group& group, bool gang, ir::Nest& nest) const {
    constexpr int kTileThreads = 256;
    constexpr int kLargestTile = 1024;
    int threads =
        first_set({group.hint.sizes.lanes, hints_.sizes.lanes, kTileThreads}) * std::max(hints_.sizes.workers, 1);
    std::vector<ir::Axis> axes;
    for (size_t k = 0; k < group.loops.size(); ++k) {
      const size_t written = std::max(group.hint.tile.size(), group.loops.size()) - group.loops.size() + k;
      const int size = std::min(
          first_set({written < group.hint.tile.size() ? group.hint.tile[written] : 1, k == 0 ? 32 : 8}), kLargestTile);
      const int taken = largest_divisor(size, threads);
      threads /= taken;
      axes.push_back({.loops = {group.loops[group.loops.size() - 1 - k]},
                      .gang = gang,
                      .workers = k == 0 ? 1 : taken,
                      .lanes = k == 0 ? taken : 1,
                      .work = size / taken});
    }
    nest.axes.insert(nest.axes.end(), axes.rbegin(), axes.rend());
  }

  const LoopTree& tree_;
  const CostModel& model_;
  const Hints& hints_;
  const Choice& choice_;
  std::vector<ir::Nest> staged_;
};

/// Each gang ends a reduction or combined atomics with work of its own, so fewer, longer gangs do better.
std::int64_t gangs_for(const LoopTree& tree, const ir::Schedule& schedule) {
  const Situation& situation = tree.situation;
  const bool is_open = schedule.gangs == 0 && !schedule.nests.empty() && schedule.nests.front().axes.front().gang;
  const bool has_ending = !situation.kernel.region.reductions.empty() || schedule.combine > 0;
  if (!is_open || !has_ending || situation.target.kind == TargetKind::Cpu) return schedule.gangs;
  // A last, partial wave is costly, and half a multiprocessor's threads fit with up to 64 registers each.
  const int threads =
      std::max(lay_out_threads(*situation.kernel.analysis, schedule, situation.target).threads, 2 * kWarp);
  return std::int64_t{situation.target.processors} *
         std::max(1, situation.target.max_threads_per_processor / 2 / threads);
}

/// Only a loop that has lanes is split by default: the order in which it adds is free already.
int parts_to_fill_device(const LoopTree& tree, const ir::Schedule& schedule) {
  constexpr double kFewestSteps = 64;
  constexpr double kMostParts = 1024;
  const ir::Axis& inner = schedule.nests.back().axes.front();
  const LoopAnalysis& loop = tree.loops[inner.loops.front()];
  if (schedule.gangs != 0 || inner.threads() == 1 || !loop.may_split) return 1;
  const Target& target = tree.situation.target;
  double parts = target.kind == TargetKind::Cpu
                     ? target.processors
                     : static_cast<double>(target.processors) * target.max_threads_per_processor / inner.threads();
  for (int around = loop.parent; around != analysis::kNoLoop; around = tree.loops[around].parent)
    parts /= tree.trips(around);
  parts = std::min({parts, tree.trips(loop.header.id) / inner.threads() / kFewestSteps, kMostParts});
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(parts)));
}

/// With one iteration to a lane, and no more tiles than before, aligning costs nothing. But each shift is another
/// kernel to compile, so it is kept to halos, whose widths are few and do not change from launch to launch.
void align(const LoopTree& tree, const CostModel& model, ir::Axis& axis) {
  constexpr int kWidestHalo = 4;
  if (axis.lanes < kWarp || axis.work > 1 || axis.loops.size() > 1 ||
      !tree.loops[axis.loops.front()].header.start.is(ir::Op::Constant))
    return;
  const int shift = model.aligning_shift(axis.loops.front());
  const auto trips = static_cast<std::int64_t>(tree.trips(axis.loops.front()));
  if (shift <= kWidestHalo && trips + shift <= round_up<std::int64_t>(trips, axis.tile())) axis.shift = shift;
}

/// The schedule as it is and, where that cannot change a sum, with its atomics combined.
std::vector<ir::Schedule> forms_of(const LoopTree& tree, const CostModel& model, const ir::Schedule& plain) {
  std::vector<ir::Schedule> all{plain};
  if (!plain.nests.empty() && model.contention().is_exact && model.contention().window() > 0)
    all.emplace_back(plain).combine = model.contention().window();
  for (ir::Schedule& schedule : all) schedule.gangs = gangs_for(tree, schedule);
  return all;
}

/// Splitting comes last: it would shorten any schedule's chain of loads, and so hide which of them reads best.
ir::Schedule split_if_better(const LoopTree& tree, const CostModel& model, const ir::Schedule& whole) {
  if (whole.nests.empty()) return whole;
  ir::Schedule split = whole;
  split.nests.back().axes.front().split = std::max(parts_to_fill_device(tree, whole), 1);
  const bool is_better =
      split != whole && !why_illegal(tree.situation, split) && model.predict(split) < model.predict(whole) * kMargin;
  return is_better ? split : whole;
}

/// Sizes that the device cannot have give way to the nearest that it can.
Hints with_smaller_sizes(Hints hints) {
  const auto shrink = [](ir::SizeEdit& sizes) {
    int& size = sizes.workers > 1 ? sizes.workers : sizes.lanes;
    if (size > 1) size = static_cast<int>(std::bit_floor(static_cast<unsigned>(size - 1)));
  };
  shrink(hints.sizes);
  for (LoopHint& loop : hints.loops) shrink(loop.sizes);
  return hints;
}

}  // namespace

ir::Schedule schedule_from(const LoopTree& tree, const CostModel& model, const Hints& hints) {
  constexpr int kMostShrinkings = 64;
  ir::Schedule best;
  std::optional<Microseconds> least;
  std::vector<ir::Schedule> seen;
  Hints obeyed = hints;
  for (int round = 0; round < kMostShrinkings && !least; ++round, obeyed = with_smaller_sizes(obeyed)) {
    for (const Choice& choice : choices_for(tree.situation.target)) {
      ir::Schedule schedule = Planner(tree, model, obeyed, choice).schedule;
      for (ir::Nest& nest : schedule.nests) align(tree, model, nest.axes.back());
      if (std::ranges::find(seen, schedule) != seen.end()) continue;
      seen.push_back(schedule);
      if (why_illegal(tree.situation, schedule)) continue;
      for (const ir::Schedule& form : forms_of(tree, model, schedule)) {
        const Microseconds time = model.predict(form);
        if (least && time >= *least * kMargin) continue;
        least = time;
        best = form;
      }
    }
  }
  return split_if_better(tree, model, best);
}

Hints hints_as_written(const Situation& situation) {
  const auto values = launch_values(situation.kernel, situation.arguments);
  const auto sizes_of = [&](const ir::Sizes& sizes) {
    const auto value = [&](const ir::Expr& size) {
      return std::clamp<std::int64_t>(size ? analysis::evaluate(size, values).value_or(0) : 0, 0, INT32_MAX);
    };
    constexpr std::int64_t kMostThreads = 1024;
    return ir::SizeEdit{value(sizes.gangs), static_cast<int>(std::min(value(sizes.workers), kMostThreads)),
                        static_cast<int>(std::min(value(sizes.lanes), kMostThreads))};
  };
  Hints hints{.sizes = sizes_of(situation.kernel.region.sizes)};
  for (const LoopAnalysis& loop : situation.kernel.analysis->loops) {
    const ir::LoopClauses& clauses = loop.header.clauses;
    hints.loops.push_back({clauses.levels, sizes_of(clauses.sizes), clauses.collapse, clauses.tile});
  }
  return hints;
}

ir::Schedule default_schedule(const Situation& situation) {
  const LoopTree tree(situation);
  return schedule_from(tree, CostModel(tree), hints_as_written(situation));
}

}  // namespace acctune::codegen
