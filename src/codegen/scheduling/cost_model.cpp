// A GPU kernel is as slow as the tightest of its limits: instruction issue, the first-level cache's tag rate, the
// second level's and the memory's bandwidth, the rate at which gangs start, and the latency of one thread's chain.
// Costs are in cycles of one multiprocessor.
#include "codegen/scheduling/cost_model.h"

#include <cmath>
#include <set>

#include "codegen/launch_values.h"
#include "codegen/thread_layout.h"

namespace acctune::codegen {
namespace {

constexpr double kSector = 32;
constexpr double kLine = 128;
constexpr double kCyclesPerMicrosecond = 1750;
constexpr double kIssuePerCycle = 3.2;
constexpr double kSecondLevelBytesPerCycle = 24;
constexpr double kMemoryBytesPerCycle = 13;
constexpr double kLoadLatency = 600;
constexpr double kGangStart = 100;
constexpr double kGangLatency = 700;
constexpr double kLaunch = 3500;
constexpr int kMostGangsPerProcessor = 32;
constexpr double kRegistersPerProcessor = 65536;

/// How a schedule spreads each loop, by id.
struct Spread {
  std::vector<double> warp;   ///< The iterations that one warp runs at once,
  std::vector<double> tile;   ///< that one gang has in hand,
  std::vector<double> work;   ///< and that one thread interleaves.
  std::vector<double> width;  ///< The neighbours among those.
  std::vector<double> steps;  ///< How often a thread runs the body, for one tile of each gang axis.
  std::vector<double> ahead;  ///< The iterations whose loads a thread has in flight.
  std::vector<double> run;    ///< The consecutive iterations between which a thread keeps a stencil's points.
  std::set<int> staged;
  double gangs = 1;
  double overhead = 0;  ///< A thread's instructions for indices and reductions.
  double waits = 0;     ///< Its cycles in shuffles and barriers.
};

class Spreader {
 public:
  Spreader(const LoopTree& tree, const ThreadLayout& layout) : tree_(tree), layout_(layout) {
    for (auto* values :
         {&spread.warp, &spread.tile, &spread.work, &spread.width, &spread.steps, &spread.ahead, &spread.run})
      values->assign(tree.loops.size(), 1);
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

  void visit(int first, double steps, double ahead) {
    const auto nest = layout_.nests.find(first);
    const int last = nest == layout_.nests.end() ? first : nest->second.last_loop;
    double unroll = 0;
    if (nest == layout_.nests.end()) {
      steps *= tree_.trips(first);
    } else {
      ahead *= nest->second.work;
      steps = spread_nest(nest->second, first, steps, ahead);
      unroll = nest->second.nest->axes.back().gang ? 1 : nest->second.nest->axes.back().unroll;
    }
    constexpr double kCompilersUnroll = 4;
    if (unroll == 0) unroll = kCompilersUnroll;
    for (int loop = first; loop <= last; ++loop) {
      spread.steps[loop] = loop == last ? steps : 0;
      spread.ahead[loop] = ahead * (tree_.loops[last].children.empty() ? unroll : 1);
    }
    for (const int child : tree_.loops[last].children) visit(child, steps, ahead);
  }

  double spread_nest(const NestLayout& layout, int first, double steps, double interleaved) {
    add_reductions(layout, first, steps, interleaved / layout.work);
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
      const ir::Axis& axis = axes[k];
      double total = 1;
      for (const int loop : axis.loops) total *= tree_.trips(loop);
      total = std::ceil(total / axis.split);
      spread.gangs *= axis.split;
      if (axis.split > 1) spread.waits += 3 * kGangLatency;
      if (axis.stage > 0) spread.staged.insert(axis.loops.back());
      spread.run[axis.loops.back()] = axis.lanes > 1 ? axis.width : axis.work;
      if (axis.marches && layout.is_plain()) spread.run[axis.loops.back()] = total;

      cover(axis, in_warp[k] * axis.width, spread.warp);
      spread.width[axis.loops.back()] = axis.width;
      cover(axis, axis.tile(), spread.tile);
      spread.work[axis.loops.back()] = axis.marches ? 1 : axis.work;
      if (axis.gang) spread.gangs *= std::ceil(total / axis.tile());
      steps *= axis.work * (axis.gang ? 1 : std::ceil(total / axis.tile()));
      divisions += static_cast<double>(axis.loops.size() - 1);
    }
    spread.overhead += steps * (3 + 5 * divisions) / (divisions > 0 ? interleaved / layout.work : interleaved);
    return steps;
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
      spread.overhead += times * (4 * rounds + (spans_warps ? 10 + layout.teams * layout.body_team / 16.0 : 0));
      spread.waits += times * (kShuffle * rounds + (spans_warps ? kBarriers : 0));
    }
  }

  const LoopTree& tree_;
  const ThreadLayout& layout_;
};

/// What one gang does for one tile.
struct Load {
  double tags = 0;     ///< Per warp.
  double sectors = 0;  ///< Moved between the cache levels.
  std::vector<bool> waits_in;
  bool folds = false;
};

void add_stream(const LoopTree& tree, const Spread& spread, const Stream& stream, double warps, Load& load) {
  double steps = spread.steps[stream.loop];
  double interleaved = 1;
  double shared = 1;
  double accesses = stream.accesses;
  bool is_transposed = false;
  std::vector<double> window = spread.tile;
  for (size_t k = 0; k < stream.loops.size(); ++k) {
    interleaved *= spread.work[stream.loops[k]];
    if (stream.strides[k] == 0) shared *= spread.work[stream.loops[k]];
    if (!stream.writes) accesses -= stream.halos[k] * (1 - 1 / spread.run[stream.loops[k]]);
    is_transposed = is_transposed || (!stream.writes && stream.strides[k] == stream.size &&
                                      spread.staged.contains(stream.loops[k]) && spread.tile[stream.loops[k]] > 1);
    // Neighbours come in one access where their alignment is known.
    if (load.folds && stream.strides[k] == stream.size)
      shared *= std::min(spread.width[stream.loops[k]], std::max(1.0, 16 / stream.size));
  }
  // The first level keeps what the next few steps of the innermost loop will use again.
  const int inner = stream.loop;
  const int outer = stream.loops.size() > 1 ? stream.loops[1] : analysis::kNoLoop;
  const double own_steps =
      outer == analysis::kNoLoop || spread.steps[outer] == 0 ? 1 : steps / spread.steps[outer] / spread.work[inner];
  constexpr double kRemembered = 8;
  const bool is_hoisted = stream.strides.front() == 0 && !stream.writes;
  const double remembered = is_hoisted ? own_steps : std::min(own_steps, kRemembered);
  window[inner] = std::min(window[inner] * remembered, tree.trips(inner));

  const double requests = std::max(accesses, 1.0) * steps / shared / (is_hoisted ? own_steps : 1);
  constexpr double kWordsInSharedLoad = 4;
  const bool is_staged = spread.staged.contains(inner) && !stream.writes && std::ranges::count(stream.strides, 0) > 0;
  constexpr double kThroughSharedMemory = 3;
  const double direct = is_transposed ? kThroughSharedMemory : stream.footprint(spread.warp, kLine, false);
  load.tags += requests * (is_staged ? 2 / kWordsInSharedLoad : direct);
  load.sectors += stream.writes ? requests * warps * stream.footprint(spread.warp, kSector, false)
                                : steps / interleaved / remembered * stream.footprint(window, kSector, true);
  if (!stream.writes) load.waits_in[stream.loop] = true;
}

double compulsory_bytes(const LoopTree& tree, const std::vector<Stream>& streams) {
  std::vector<double> all;
  all.reserve(tree.loops.size());
  for (const LoopAnalysis& loop : tree.loops) all.push_back(tree.trips(loop.header.id));
  double bytes = 0;
  for (const Stream& stream : streams) {
    // What data scatters is taken to lie in the cache.
    if (std::ranges::max(stream.strides) < kScattered) bytes += kSector * stream.footprint(all, kSector, true);
  }
  return bytes;
}

double smooth_maximum(std::initializer_list<double> limits) {
  double cubes = 0;
  for (const double limit : limits) cubes += limit * limit * limit;
  return std::cbrt(cubes);
}

double gpu_cycles(const LoopTree& tree, const std::vector<Stream>& streams, const Contention& contention,
                  const ir::Schedule& schedule) {
  const Target& target = tree.situation.target;
  const ThreadLayout layout = lay_out_threads(*tree.situation.kernel.analysis, schedule, target);
  const Spread spread = Spreader(tree, layout).spread;
  const double warps = divide_up(layout.threads, kWarp);
  Load load{.waits_in = std::vector<bool>(tree.loops.size()), .folds = schedule.folds};
  for (const Stream& stream : streams) add_stream(tree, spread, stream, warps, load);

  double instructions = spread.overhead;
  double chain = spread.waits;
  double registers = 28;
  for (const LoopAnalysis& loop : tree.loops) {
    const double steps = spread.steps[loop.header.id];
    double interleaved = 1;
    for (int outer = loop.header.id; outer != analysis::kNoLoop; outer = tree.loops[outer].parent)
      interleaved *= spread.work[outer];
    // Interleaved iterations share their loop control and much of their addressing.
    instructions += steps * loop.operations * (schedule.folds ? 0.9 : 1) * (0.3 + 0.7 / std::sqrt(interleaved));
    if (load.waits_in[loop.header.id]) chain += std::ceil(steps / spread.ahead[loop.header.id]) * kLoadLatency;
    registers =
        std::max(registers, 28 + interleaved * (loop.parent != analysis::kNoLoop && spread.work[loop.header.id] == 1
                                                    ? 1.5
                                                    : std::sqrt(loop.operations)));
  }
  constexpr double kMostRegisters = 255;
  const double register_limit =
      std::min(kMostRegisters, kRegistersPerProcessor / (warps * kWarp * std::max(schedule.resident, 1)));
  const double spilling = std::max(1.0, registers / register_limit);
  const double resident = std::clamp(std::floor(std::min(target.max_threads_per_processor / (warps * kWarp),
                                                         kRegistersPerProcessor / (warps * kWarp * registers))),
                                     1.0, static_cast<double>(kMostGangsPerProcessor));
  const double launched =
      schedule.gangs > 0 ? std::min(spread.gangs, static_cast<double>(schedule.gangs)) : spread.gangs;
  const double rounds = std::ceil(spread.gangs / launched);
  const double per_processor = std::ceil(launched / target.processors);
  const double tiles = per_processor * rounds;
  const double waves = std::max(1.0, per_processor / resident);
  const auto reductions = static_cast<double>(tree.situation.kernel.region.reductions.size());
  const double ending = layout.has_gangs() && reductions > 0 ? 3 * kGangLatency : 0;
  const double gathering = ending > 0 ? reductions * launched / layout.threads / 8 * kLoadLatency : 0;

  return kLaunch + gathering +
         spilling * spilling *
             smooth_maximum({tiles * warps * instructions / kIssuePerCycle, tiles * warps * load.tags,
                             tiles * load.sectors * kSector / kSecondLevelBytesPerCycle,
                             compulsory_bytes(tree, streams) / target.processors / kMemoryBytesPerCycle,
                             per_processor * kGangStart, contention.cycles(schedule.combine, launched, target),
                             waves * (kGangLatency + ending + rounds * (chain + 2 * instructions))});
}

/// A CPU wants its innermost loop to walk along memory with no division, and enough tiles for its threads.
double cpu_cycles(const LoopTree& tree, const std::vector<Stream>& streams, const Contention& contention,
                  const ir::Schedule& schedule) {
  constexpr double kCacheLine = 64;
  constexpr double kMiss = 8;
  constexpr double kVectorGain = 2;
  const ThreadLayout layout = lay_out_threads(*tree.situation.kernel.analysis, schedule, tree.situation.target);
  std::vector<double> runs;
  std::vector<double> costs;
  std::vector<int> fastest;
  for (const LoopAnalysis& loop : tree.loops) {
    runs.push_back(tree.trips(loop.header.id) * (loop.parent == analysis::kNoLoop ? 1 : runs[loop.parent]));
    costs.push_back(loop.operations);
    fastest.push_back(loop.header.id);
  }
  double tiles = 1;
  for (const auto& [first, nest] : layout.nests) {
    const ir::Axis& last = nest.nest->axes.back();
    fastest[nest.last_loop] = last.loops.back();
    if (last.lanes > 1 && last.loops.size() == 1 && tree.loops[nest.last_loop].children.empty())
      costs[nest.last_loop] /= kVectorGain;
    costs[nest.last_loop] += 4 * static_cast<double>(last.loops.size() - 1) + (last.gang ? 8.0 / last.tile() : 0);
    for (const ir::Axis& axis : nest.nest->axes) {
      double total = 1;
      for (const int loop : axis.loops) total *= tree.trips(loop);
      if (axis.gang) tiles *= std::ceil(total / axis.tile());
    }
  }
  for (const Stream& stream : streams) {
    costs[stream.loop] += kMiss * std::min(stream.stride_along(fastest[stream.loop]) / kCacheLine, 1.0);
  }
  double cycles = 0;
  for (size_t loop = 0; loop < runs.size(); ++loop) cycles += runs[loop] * costs[loop];
  const double threads = std::min<double>(tree.situation.target.processors,
                                          schedule.gangs > 0 ? static_cast<double>(schedule.gangs) : HUGE_VAL);
  constexpr double kSharedUpdate = 50;
  const double outside = contention.updates * std::max(0.0, 1 - schedule.combine / std::max(contention.elements, 1.0));
  return kLaunch + kSharedUpdate * (outside + threads * schedule.combine) + cycles * std::ceil(tiles / threads) / tiles;
}

}  // namespace

Microseconds CostModel::predict(const ir::Schedule& schedule) const {
  const bool is_gpu = tree_.situation.target.kind == TargetKind::Cuda;
  return Microseconds((is_gpu ? gpu_cycles(tree_, streams_, contention_, schedule)
                              : cpu_cycles(tree_, streams_, contention_, schedule)) /
                      kCyclesPerMicrosecond);
}

bool CostModel::reads_again_along(int loop) const {
  return std::ranges::any_of(streams_, [&](const Stream& stream) {
    const size_t k = std::ranges::find(stream.loops, loop) - stream.loops.begin();
    return !stream.writes && k < stream.halos.size() && stream.halos[k] > 0;
  });
}

bool CostModel::reads_transposed(int loop, int lane_loop) const {
  return std::ranges::any_of(streams_, [&](const Stream& stream) {
    const double across = stream.stride_along(lane_loop);
    return !stream.writes && stream.stride_along(loop) == stream.size && across >= kSector && across < kScattered &&
           tree_.loops[stream.loop].children.empty() && stream.loop == std::max(loop, lane_loop);
  });
}

int CostModel::best_for_lanes(const std::vector<int>& loops) const {
  int best = loops.back();
  double least = HUGE_VAL;
  for (const int candidate : loops) {
    std::vector<double> extents(tree_.loops.size(), 1);
    extents[candidate] = std::min<double>(kWarp, tree_.trips(candidate));
    double sectors = 0;
    for (const Stream& stream : streams_) {
      double runs = stream.accesses * (stream.writes ? 2 : 1);
      for (const int loop : stream.loops) runs *= tree_.trips(loop);
      sectors += runs * stream.footprint(extents, kSector, false) / extents[candidate];
    }
    if (sectors > least) continue;
    least = sectors;
    best = candidate;
  }
  return best;
}

}  // namespace acctune::codegen
