#include "codegen/thread_layout.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include <fmt/core.h>

namespace acctune::codegen {
namespace {

constexpr int kNamedBarriers = 15;
constexpr std::int64_t kTooMany = 1 << 20;

/// A team is a power of two within a warp, or whole warps; and each team inside it must divide it.
struct Demand {
  std::int64_t threads = 1;
  std::int64_t divisor = 1;

  std::int64_t size() const {
    if (threads <= kWarp) return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(threads)));
    return std::min(round_up(threads, std::lcm<std::int64_t>(divisor, kWarp)), kTooMany);
  }
};

class Sizer {
 public:
  Sizer(const KernelAnalysis& found, ThreadLayout& layout) : found_(found), layout_(layout) {}

  Demand demand_of(const std::vector<int>& loops) {
    Demand total;
    for (const int id : loops) {
      const auto nest = layout_.nests.find(id);
      const bool is_nest = nest != layout_.nests.end();
      Demand own = demand_of(found_.loops[is_nest ? nest->second.last_loop : id].children);
      if (is_nest && nest->second.teams > 1) {
        nest->second.body_team = static_cast<int>(own.size());
        own = {std::min(own.size() * nest->second.teams, kTooMany), own.size()};
      }
      total = {std::max(total.threads, own.threads), std::min(std::lcm(total.divisor, own.divisor), kTooMany)};
    }
    return total;
  }

  /// A nest that does not cut its team hands all of it on.
  void hand_down(const std::vector<int>& loops, int team) {
    for (const int id : loops) {
      const auto nest = layout_.nests.find(id);
      const bool is_nest = nest != layout_.nests.end();
      if (is_nest && nest->second.teams == 1) nest->second.body_team = team;
      hand_down(found_.loops[id].children, is_nest ? nest->second.body_team : team);
    }
  }

 private:
  const KernelAnalysis& found_;
  ThreadLayout& layout_;
};

/// NVRTC's time grows faster than the code.
bool can_interleave(const KernelAnalysis& found, const NestLayout& nest, int first) {
  constexpr int kMostCopies = 256;
  constexpr size_t kMostStatements = 1024;
  const LoopAnalysis& innermost = found.loops[nest.last_loop];
  if (nest.work == 1 || nest.work > kMostCopies || !innermost.may_interleave) return false;
  for (int loop = first; loop < nest.last_loop; ++loop) {
    if (!std::ranges::all_of(found.loops[loop].header.reductions, &ir::Reduction::is_scalar)) return false;
  }
  const auto accesses = std::ranges::count_if(found.map.accesses, [&](const analysis::Access& access) {
    return found.map.is_within(access.loop, nest.last_loop);
  });
  return accesses * nest.work <= (innermost.children.empty() ? kMostAccessesInLoop / 2 : kMostAccessesInLoop) &&
         innermost.statements * nest.work <= kMostStatements;
}

std::optional<std::string> find_problem(const ThreadLayout& layout, const Target& target) {
  if (layout.threads > target.max_threads_per_gang)
    return fmt::format("a gang cannot have more than {} threads", target.max_threads_per_gang);
  std::set<int> sizes;
  for (const auto& [id, nest] : layout.nests) {
    if (nest.body_team > kWarp && nest.body_team < layout.threads) sizes.insert(nest.body_team);
  }
  if (sizes.size() > 1 || (!sizes.empty() && layout.threads / *sizes.begin() > kNamedBarriers))
    return "a gang has too few barriers for these workers";
  return std::nullopt;
}

}  // namespace

bool ThreadLayout::has_gangs() const {
  return std::ranges::any_of(nests, [](const auto& entry) { return entry.second.has_gangs; });
}

ThreadLayout lay_out_threads(const KernelAnalysis& found, const ir::Schedule& schedule, const Target& target) {
  ThreadLayout layout;
  const auto times = [](int product, int factor) {
    return static_cast<int>(std::min(std::int64_t{product} * factor, kTooMany));
  };
  const bool has_threads = target.kind == TargetKind::Cuda;
  for (const ir::Nest& nest : schedule.nests) {
    NestLayout entry{.nest = &nest};
    int first = INT32_MAX;
    for (const ir::Axis& axis : nest.axes) {
      first = std::min(first, std::ranges::min(axis.loops));
      entry.last_loop = std::max(entry.last_loop, std::ranges::max(axis.loops));
      entry.teams = times(entry.teams, has_threads ? axis.threads() : 1);
      entry.work = times(entry.work, axis.marches && has_threads ? 1 : axis.work);
      if (axis.marches && has_threads) entry.marching = &axis;
      if (axis.split > 1) layout.split = &axis;
      entry.has_gangs = entry.has_gangs || axis.gang;
    }
    entry.interleaves = has_threads && can_interleave(found, entry, first);
    layout.nests[first] = entry;
  }
  Sizer sizer(found, layout);
  layout.threads = static_cast<int>(sizer.demand_of(found.outermost).size());
  sizer.hand_down(found.outermost, layout.threads);
  layout.problem = find_problem(layout, target);
  return layout;
}

}  // namespace acctune::codegen
