#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "analysis/evaluate.h"
#include "codegen/scheduling/loop_tree.h"
#include "codegen/thread_layout.h"

namespace acctune::codegen {
namespace {

using Problem = std::optional<std::string>;

constexpr int kLargestFactor = 1024;
constexpr std::int64_t kLargestTile = 1 << 20;
constexpr int kLargestUnroll = 64;
constexpr int kLargestShift = 127;
constexpr int kLargestWindow = 8192;
constexpr int kMostPreloads = 128;
constexpr double kMostSplitParts = 1 << 20;

Problem check_numbers(const ir::Axis& axis) {
  const auto is_factor = [](int value) { return value >= 1 && value <= kLargestFactor; };
  if (axis.loops.empty()) return "an axis has no loop";
  if (!is_factor(axis.workers) || !is_factor(axis.lanes) || !is_factor(axis.work) || !is_factor(axis.split) ||
      std::int64_t{axis.workers} * axis.lanes * axis.work > kLargestTile) {
    return "a size is out of range";
  }
  if (axis.width < 1 || axis.work % axis.width != 0) return "a width does not divide its work";
  if (axis.shift < 0 || axis.shift > kLargestShift || (axis.shift > 0 && axis.lanes == 1))
    return "a shift is out of range, or its axis has no lanes";
  if (axis.marches && (axis.loops.size() > 1 || axis.lanes > 1 || axis.stage > 0 || axis.split > 1))
    return "only one loop with no lanes, stage or split can march";
  const auto is_count = [](int value) { return value >= 0 && value <= kLargestUnroll; };
  return is_count(axis.unroll) && is_count(axis.stage) ? std::nullopt
                                                       : Problem("an unroll or stage count is out of range");
}

Problem check_nest(const LoopTree& tree, const ir::Nest& nest, std::set<int>& named) {
  std::vector<int> loops;
  bool has_gangs = false;
  bool has_tiles = false;
  for (const ir::Axis& axis : nest.axes) {
    if (Problem problem = check_numbers(axis)) return problem;
    loops.insert(loops.end(), axis.loops.begin(), axis.loops.end());
    has_gangs = has_gangs || axis.gang;
    has_tiles = has_tiles || axis.tile() > 1;
  }
  if (loops.empty()) return "a nest has no loop";
  if (std::ranges::count_if(nest.axes, &ir::Axis::marches) > 1) return "two axes of a nest march";
  for (const int loop : loops) {
    if (loop < 0 || static_cast<size_t>(loop) >= tree.loops.size()) return fmt::format("there is no loop {}", loop);
    if (!named.insert(loop).second) return fmt::format("loop {} is scheduled twice", loop);
  }
  std::ranges::sort(loops);
  const LoopAnalysis& first = tree.loops[loops.front()];
  const std::vector<int> band = tree.band(loops.front());
  if (loops.size() > band.size() || !std::equal(loops.begin(), loops.end(), band.begin())) {
    return fmt::format("the loops from line {} inward are not parallel and perfectly nested", first.position.line);
  }
  if (has_gangs && !first.may_be_gang)
    return fmt::format("gangs cannot share the loop at line {}", first.position.line);
  const bool is_free = tree.is_parallel(loops.front()) || (first.freedom == Freedom::GangsOnly && !has_tiles);
  if (is_free || (!has_gangs && !has_tiles)) return std::nullopt;
  return fmt::format("the loop at line {} is not parallel: {}", first.position.line,
                     first.obstacle.empty() ? "its arrays or their rows may overlap" : first.obstacle);
}

Problem check_split(const LoopTree& tree, const ThreadLayout& layout, const ir::Nest& nest, const ir::Axis& axis) {
  const LoopAnalysis& loop = tree.loops[axis.loops.front()];
  const KernelAnalysis& found = *tree.situation.kernel.analysis;
  if (&axis != layout.split || nest.axes.size() > 1 || axis.loops.size() > 1) return "only one loop can be split";
  if (!loop.may_split || !tree.is_parallel(loop.header.id) || found.has_redundant_gangs)
    return fmt::format("the loop at line {} is not a reduction that gangs can share", loop.position.line);
  const auto outer = layout.nests.find(0);
  if (found.outermost.size() > 1 || outer == layout.nests.end() || !outer->second.has_gangs ||
      outer->second.last_loop != loop.parent)
    return "a split loop must lie directly inside the gang loops";
  double parts = axis.split;
  for (int around = loop.parent; around != analysis::kNoLoop; around = tree.loops[around].parent) {
    if (!analysis::is_evaluable(ir::trip_count(tree.loops[around].header), found.known))
      return "data decides the loops around a split loop";
    parts *= tree.trips(around);
  }
  return parts > kMostSplitParts ? Problem("a split has too many parts") : std::nullopt;
}

}  // namespace

std::optional<std::string> why_illegal(const Situation& situation, const ir::Schedule& schedule) {
  const LoopTree tree(situation);
  if (schedule.gangs < 0) return "the number of gangs is negative";
  std::set<int> named;
  for (const ir::Nest& nest : schedule.nests) {
    if (Problem problem = check_nest(tree, nest, named)) return problem;
  }
  const ThreadLayout layout = lay_out_threads(*situation.kernel.analysis, schedule, situation.target);
  for (const ir::Nest& nest : schedule.nests) {
    for (const ir::Axis& axis : nest.axes) {
      if (Problem problem = axis.split > 1 ? check_split(tree, layout, nest, axis) : std::nullopt) return problem;
    }
  }
  if (schedule.combine < 0 || schedule.combine > kLargestWindow) return "too many elements are combined";
  if (schedule.preload < 0 || schedule.preload > kMostPreloads) return "too many loads are made at once";
  if (schedule.resident < 0 ||
      schedule.resident > std::min(kMostResident, situation.target.max_threads_per_processor / layout.threads)) {
    return "a multiprocessor cannot hold that many gangs";
  }
  return layout.problem;
}

}  // namespace acctune::codegen
