#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "codegen/scheduling/loop_tree.h"
#include "codegen/thread_layout.h"

namespace acctune::codegen {
namespace {

using Problem = std::optional<std::string>;

constexpr int kLargestFactor = 1024;
constexpr std::int64_t kLargestTile = 1 << 20;
constexpr int kLargestUnroll = 64;

Problem check_numbers(const ir::Axis& axis) {
  const auto is_factor = [](int value) { return value >= 1 && value <= kLargestFactor; };
  if (axis.loops.empty()) return "an axis has no loop";
  if (!is_factor(axis.workers) || !is_factor(axis.lanes) || !is_factor(axis.work) ||
      std::int64_t{axis.workers} * axis.lanes * axis.work > kLargestTile) {
    return "a size is out of range";
  }
  if (axis.width < 1 || axis.work % axis.width != 0) return "a width does not divide its work";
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

}  // namespace

std::optional<std::string> why_illegal(const Situation& situation, const ir::Schedule& schedule) {
  const LoopTree tree(situation);
  if (schedule.gangs < 0) return "the number of gangs is negative";
  std::set<int> named;
  for (const ir::Nest& nest : schedule.nests) {
    if (Problem problem = check_nest(tree, nest, named)) return problem;
  }
  const ThreadLayout layout = lay_out_threads(*situation.kernel.analysis, schedule, situation.target);
  constexpr int kMostResident = 16;
  if (schedule.resident < 0 ||
      schedule.resident > std::min(kMostResident, situation.target.max_threads_per_processor / layout.threads)) {
    return "a multiprocessor cannot hold that many gangs";
  }
  return layout.problem;
}

}  // namespace acctune::codegen
