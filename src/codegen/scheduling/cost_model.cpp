// A GPU kernel is as slow as the tightest of its limits: instruction issue, the first-level cache's tag rate, the
// second level's and the memory's bandwidth, the rate at which gangs start, and the latency of one thread's chain.
// Costs are in cycles of one multiprocessor. The factors were chosen against timings on an H100 and an H200.
#include "codegen/scheduling/cost_model.h"

#include <cmath>

#include "codegen/scheduling/traffic.h"

namespace acctune::codegen {
namespace {

constexpr double kCyclesPerMicrosecond = 1750;
constexpr double kIssuePerCycle = 3.8;
constexpr double kSecondLevelBytesPerCycle = 32;
constexpr double kMemoryBytesPerCycle = 13;
constexpr double kFirstLevelBytes = 192 << 10;
constexpr double kLoadLatency = 600;
constexpr double kGangStart = 100;
constexpr double kGangLatency = 800;
constexpr double kLaunch = 3500;

double smooth_maximum(std::initializer_list<double> limits) {
  double cubes = 0;
  for (const double limit : limits) cubes += limit * limit * limit;
  return std::cbrt(cubes);
}

/// What one thread does for one tile.
struct Thread {
  double instructions = 0;
  double chain = 0;  ///< The cycles that it waits.
  double registers = 0;
  double spilling = 1;  ///< How far what it must keep exceeds its registers.
};

double interleaved_in(const LoopTree& tree, const Spread& spread, int loop) {
  const LoopAnalysis& own = tree.loops[loop];
  return spread.work[loop] * (own.parent == analysis::kNoLoop ? 1 : interleaved_in(tree, spread, own.parent));
}

/// How a thread makes the loads of its interleaved iterations.
struct Loading {
  double registers = 0;
  double batches = 1;
};

/// The assembler has them all in flight at once only if it is told that it may have the registers.
Loading loading_of(double words, double values, double limit, bool is_told) {
  constexpr double kForOtherUses = 24;
  constexpr double kUnhidden = 0.3;
  const double sparing = std::max(32.0, 16 + 1.2 * std::sqrt(words * values));
  const double registers = std::min(kForOtherUses + words, is_told ? std::max(limit, sparing) : sparing);
  const double at_once = std::max(std::min(registers, limit) - kForOtherUses, 4.0);
  return {registers, 1 + kUnhidden * std::max(0.0, words / at_once - 1)};
}

Thread thread_of(const LoopTree& tree, const Spread& spread, const Traffic& traffic, const std::vector<Waits>& waits,
                 const ir::Schedule& schedule, double threads) {
  constexpr double kFewestRegisters = 28;
  constexpr double kMostRegisters = 255;
  constexpr double kCyclesInCall = 20;
  constexpr double kCachedCode = 2000;
  const double limit = std::min(
      kMostRegisters, tree.situation.target.registers_per_processor / (threads * std::max(schedule.resident, 1)));
  Thread thread{spread.overhead, spread.waits, kFewestRegisters};
  for (const LoopAnalysis& loop : tree.loops) {
    const int id = loop.header.id;
    const double steps = spread.steps[id];
    const double interleaved = interleaved_in(tree, spread, id);
    // Interleaved iterations share their loop control and much of their addressing, but none of their arithmetic.
    const double sharable = loop.is_in_branch ? 0 : std::min(traffic.addressing[id], loop.operations);
    thread.instructions +=
        steps * (loop.operations - sharable * (1 - 1 / std::sqrt(interleaved))) * (schedule.folds ? 0.85 : 1);
    thread.chain += steps * loop.in_calls * kCyclesInCall * (1 + interleaved * loop.in_calls / kCachedCode);
    // Values that live across an inner loop must fit. Loads in flight only make the compiler issue fewer at once.
    const bool is_inner =
        loop.parent != analysis::kNoLoop && steps > spread.steps[loop.parent] && spread.steps[loop.parent] > 0;
    const double each = is_inner ? 1.5 * std::max<double>(1, loop.header.reductions.size()) : std::sqrt(sharable);
    auto [wanted, batches] = is_inner || traffic.words[id] == 0
                                 ? Loading{kFewestRegisters + interleaved * each}
                                 : loading_of(interleaved * traffic.words[id], interleaved * traffic.widest[id], limit,
                                              schedule.resident > 0);
    double pauses = 1 + waits[id].after_stores;
    if (schedule.preload > 0 && pauses > 1) {
      pauses = std::min(pauses, std::ceil(waits[id].loads / schedule.preload));
      wanted += 2 * interleaved * std::min<double>(schedule.preload, waits[id].loads);
      batches = 1;
    }
    if (is_inner) thread.spilling = std::max(thread.spilling, wanted / limit);
    thread.registers = std::max(thread.registers, std::min(wanted, limit));
    if (traffic.words[id] > 0) {
      thread.chain += std::ceil(steps / spread.ahead[id]) * std::max(pauses, batches) * kLoadLatency *
                      std::max(1.0, wanted / limit);
    }
  }
  return thread;
}

/// Beyond a few iterations to a thread, longer code and more fillers in the edge tiles take back some of the gain.
double bulkiness(const ThreadLayout& layout) {
  double work = 1;
  for (const auto& [first, nest] : layout.nests)
    work *= nest.work * (nest.marching != nullptr ? nest.marching->work : 1);
  return 1 + 0.02 * std::max(0.0, std::log2(work / 4));
}

double gpu_cycles(const LoopTree& tree, const std::vector<Stream>& streams, const std::vector<Waits>& waits,
                  const Contention& contention, const ir::Schedule& schedule) {
  const Target& target = tree.situation.target;
  const ThreadLayout layout = lay_out_threads(*tree.situation.kernel.analysis, schedule, target);
  const Spread spread = spread_of(tree, layout);
  const double warps = divide_up(layout.threads, kWarp);
  const Traffic traffic = traffic_of(tree, spread, streams, warps, schedule.folds);

  const auto [instructions, chain, registers, spilling] =
      thread_of(tree, spread, traffic, waits, schedule, warps * kWarp);
  const double resident = std::clamp(std::floor(std::min(target.max_threads_per_processor / (warps * kWarp),
                                                         target.registers_per_processor / (warps * kWarp * registers))),
                                     1.0, static_cast<double>(target.max_gangs_per_processor));
  const double kept = std::min(1.0, kFirstLevelBytes / (std::max(traffic.cached_lines, 1.0) * kCacheLine * resident));
  const double sectors = std::max(traffic.sectors, kept * traffic.sectors + (1 - kept) * traffic.uncached_sectors);
  const double launched =
      schedule.gangs > 0 ? std::min(spread.gangs, static_cast<double>(schedule.gangs)) : spread.gangs;
  const double rounds = std::ceil(spread.gangs / launched);
  const double per_processor = std::ceil(launched / target.processors);
  const double tiles = per_processor * rounds;
  const double waves = std::ceil(per_processor / resident);
  const auto reductions = static_cast<double>(tree.situation.kernel.region.reductions.size());
  const double ending = layout.has_gangs() && reductions > 0 ? 3 * kGangLatency : 0;
  const double gathering = ending > 0 ? reductions * launched / layout.threads / 8 * kLoadLatency : 0;

  // Nothing hides the start and the end of a gang that has a multiprocessor nearly to itself.
  const double idle = waves * kGangLatency / (resident * resident);
  // With few warps to choose from, the schedulers often find none ready.
  const double issue = kIssuePerCycle / (1 + 1.5 / (warps * std::min(resident, per_processor)));
  // Gangs with fixed shares drift apart, which costs most where they do nothing but stream from memory.
  const double bytes = memory_bytes(tree, spread, streams);
  const bool only_streams = ending == 0 && bytes > 4 * static_cast<double>(target.last_level_cache.count());
  const double drift = only_streams ? 1.08 : 1 + 0.03 / waves;
  // The last tiles end at different times, as do the warps of a large gang.
  const double unevenness = (1 + 0.08 / (waves * rounds)) * (1 + 0.001 * warps) * (rounds > 1 ? drift : 1);

  return kLaunch + gathering + idle +
         spilling * spilling * unevenness * bulkiness(layout) *
             smooth_maximum({(tiles * instructions + per_processor * spread.closing) * warps / issue,
                             tiles * warps * traffic.tags, tiles * sectors * kSector / kSecondLevelBytesPerCycle,
                             bytes / target.processors / kMemoryBytesPerCycle, per_processor * kGangStart,
                             contention.cycles(schedule.combine, launched, target),
                             waves * (kGangLatency + ending + rounds * (chain + instructions))});
}

/// A CPU wants its innermost loop to walk along memory with no division, and enough tiles for its threads.
double cpu_cycles(const LoopTree& tree, const std::vector<Stream>& streams, const Contention& contention,
                  const ir::Schedule& schedule) {
  constexpr double kCpuLine = 64;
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
    costs[stream.loop] += kMiss * std::min(stream.stride_along(fastest[stream.loop]) / kCpuLine, 1.0);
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
  return Microseconds((is_gpu ? gpu_cycles(tree_, streams_, waits_, contention_, schedule)
                              : cpu_cycles(tree_, streams_, contention_, schedule)) /
                      kCyclesPerMicrosecond);
}

int CostModel::aligning_shift(int loop) const {
  const auto weight = [&](const Stream& stream) {
    return std::tuple(stream.walking_loop == loop && stream.period >= kWidestAccess, stream.writes, stream.accesses);
  };
  const auto leader = std::ranges::max_element(streams_, {}, weight);
  if (tree_.situation.target.kind != TargetKind::Cuda || leader == streams_.end() || !std::get<0>(weight(*leader)))
    return 0;
  const auto shift = static_cast<int>(leader->phase / leader->size);
  return leader->is_aligned(leader->period, shift) ? shift : 0;
}

int CostModel::loads_to_gather() const {
  double most = 0;
  for (const Waits& waits : waits_) most = std::max(most, waits.after_stores > 0 ? waits.loads : 0);
  return tree_.situation.target.kind == TargetKind::Cuda ? static_cast<int>(most) : 0;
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
