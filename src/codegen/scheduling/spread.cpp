#include "codegen/scheduling/spread.h"

#include <cmath>

#include "codegen/launch_values.h"

namespace acctune::codegen {
namespace {

/// The cycles of two fences and an atomic.
constexpr double kJoiningParts = 2100;

class Spreader {
 public:
  Spreader(const LoopTree& tree, const ThreadLayout& layout) : tree_(tree), layout_(layout) {
    for (auto* values : {&spread.warp, &spread.tile, &spread.items, &spread.work, &spread.width, &spread.steps,
                         &spread.ahead, &spread.run})
      values->assign(tree.loops.size(), 1);
    spread.shift.resize(tree.loops.size());
    for (const int loop : tree.situation.kernel.analysis->outermost) visit(loop, 1, 1);
  }

  Spread spread;

 private:
  /// Shares `count` neighbouring iterations of an axis among its loops, from the fastest on.
  void cover(const ir::Axis& axis, double count, std::vector<double>& extents) const {
    for (size_t k = axis.loops.size(); k-- > 0;) {
      extents[axis.loops[k]] = std::clamp(count, 1.0, tree_.trips(axis.loops[k]));
      count /= extents[axis.loops[k]];
    }
  }

  /// A branch is taken to be a matter of chance for each iteration, and a warp takes it if any of its own does.
  double chance_to_enter(int loop) const {
    double iterations = 1;
    for (int outer = tree_.loops[loop].parent; outer != analysis::kNoLoop; outer = tree_.loops[outer].parent)
      iterations *= spread.warp[outer];
    return tree_.loops[loop].is_in_branch ? 1 - std::pow(0.5, iterations) : 1;
  }

  void visit(int first, double steps, double ahead) {
    steps *= chance_to_enter(first);
    if (tree_.loops[first].is_in_branch) ahead = 1;
    const auto nest = layout_.nests.find(first);
    const int last = nest == layout_.nests.end() ? first : nest->second.last_loop;
    double unroll = 0;
    if (nest == layout_.nests.end()) {
      steps *= tree_.trips(first);
    } else {
      if (nest->second.interleaves) ahead *= nest->second.work;
      steps = spread_nest(nest->second, first, steps, ahead);
      unroll = nest->second.nest->axes.back().gang ? 1 : nest->second.nest->axes.back().unroll;
    }
    if (unroll == 0) unroll = kCompilersUnroll;
    for (int loop = first; loop <= last; ++loop) {
      spread.steps[loop] = loop == last ? steps : 0;
      spread.ahead[loop] = ahead * (tree_.loops[last].children.empty() ? unroll : 1);
    }
    for (const int child : tree_.loops[last].children) visit(child, steps, ahead);
  }

  double spread_nest(const NestLayout& layout, int first, double steps, double interleaved) {
    const double around = layout.interleaves ? interleaved / layout.work : interleaved;
    add_reductions(layout, first, steps, around);
    const std::vector<ir::Axis>& axes = layout.nest->axes;
    double room = layout.teams > 1 ? static_cast<double>(kWarp) / layout.body_team : 1;
    std::vector<double> in_warp(axes.size(), 1);
    for (const auto level : {&ir::Axis::lanes, &ir::Axis::workers}) {
      for (size_t k = axes.size(); k-- > 0;) {
        const double taken = std::clamp<double>(room, 1, axes[k].*level);
        in_warp[k] *= taken;
        room /= taken;
      }
    }
    double divisions = 0;
    for (size_t k = 0; k < axes.size(); ++k) {
      steps *= spread_axis(layout, axes[k], in_warp[k]);
      divisions += static_cast<double>(axes[k].loops.size() - 1);
    }
    spread.overhead += steps * (3 + 5 * divisions) / (divisions > 0 ? around : interleaved);
    return steps;
  }

  /// Returns the iterations that a thread takes along it.
  double spread_axis(const NestLayout& layout, const ir::Axis& axis, double in_warp) {
    double total = 1;
    for (const int loop : axis.loops) total *= tree_.trips(loop);
    total = std::ceil(total / axis.split) + axis.shift;
    spread.shift[axis.loops.back()] = axis.shift;
    spread.gangs *= axis.split;
    if (axis.split > 1) spread.waits += kJoiningParts;
    if (axis.stage > 0) spread.staged.insert(axis.loops.back());
    if (layout.interleaves || axis.marches) spread.run[axis.loops.back()] = axis.lanes > 1 ? axis.width : axis.work;
    if (axis.marches && layout.is_plain()) spread.run[axis.loops.back()] = total;

    cover(axis, in_warp * axis.width, spread.warp);
    spread.width[axis.loops.back()] = layout.interleaves ? axis.width : 1;
    cover(axis, axis.tile(), spread.tile);
    spread.work[axis.loops.back()] = layout.interleaves && !axis.marches ? axis.work : 1;
    spread.items[axis.loops.back()] = axis.work;
    if (axis.gang) spread.gangs *= std::ceil(total / axis.tile());
    if (layout.has_gangs) spread.order.insert(spread.order.end(), axis.loops.begin(), axis.loops.end());
    if (axis.gang) spread.among_gangs.insert(axis.loops.begin(), axis.loops.end());
    return axis.work * (axis.gang ? 1 : std::ceil(total / axis.tile()));
  }

  void add_reductions(const NestLayout& layout, int first, double entries, double interleaved) {
    constexpr double kShuffle = 30;
    constexpr double kBarriers = 150;
    constexpr double kEntry = 15;
    spread.overhead += entries / interleaved * kEntry;
    if (layout.teams == 1) return;
    const double rounds = std::log2(std::min(layout.teams, kWarp));
    const bool spans_warps = layout.teams * layout.body_team > kWarp;
    for (const ir::Reduction& reduction : tree_.loops[first].header.reductions) {
      const Situation& situation = tree_.situation;
      const auto count = reduction.is_scalar()
                             ? 1
                             : analysis::evaluate(reduction.count, launch_values(situation.kernel, situation.arguments))
                                   .value_or(kWarp);
      const double times = entries * static_cast<double>(count);
      (layout.has_gangs ? spread.closing : spread.overhead) +=
          times * (4 * rounds + (spans_warps ? 10 + layout.teams * layout.body_team / 16.0 : 0));
      if (!layout.has_gangs) spread.waits += times * (kShuffle * rounds + (spans_warps ? kBarriers : 0));
    }
  }

  const LoopTree& tree_;
  const ThreadLayout& layout_;
};

}  // namespace

Spread spread_of(const LoopTree& tree, const ThreadLayout& layout) { return Spreader(tree, layout).spread; }

}  // namespace acctune::codegen
