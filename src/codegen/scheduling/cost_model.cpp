// A GPU kernel is as slow as the tightest of its limits: instruction issue, the first-level cache's tag rate, the
// second level's and the memory's bandwidth, the rate at which gangs start, and the latency of one thread's chain.
// Costs are in cycles of one multiprocessor.
#include "codegen/scheduling/cost_model.h"

#include <cmath>

#include "codegen/scheduling/spread.h"

namespace acctune::codegen {
namespace {

constexpr double kSector = 32;
constexpr double kLine = 128;
constexpr double kCyclesPerMicrosecond = 1750;
constexpr double kIssuePerCycle = 3.2;
constexpr double kSecondLevelBytesPerCycle = 24;
constexpr double kMemoryBytesPerCycle = 13;
constexpr double kFirstLevelBytes = 192 << 10;
constexpr double kLoadLatency = 600;
constexpr double kGangStart = 100;
constexpr double kGangLatency = 700;
constexpr double kLaunch = 3500;

/// What one gang does for one tile.
struct Load {
  double tags = 0;                 ///< Per warp.
  double sectors = 0;              ///< Moved between the cache levels.
  double uncached_sectors = 0;     ///< The same if the first level kept nothing.
  double cached_lines = 0;         ///< What it must hold for that.
  std::vector<double> addressing;  ///< By loop: the instructions of an iteration that interleaving can share.
  std::vector<bool> waits_in;
  bool folds = false;
};

void add_stream(const LoopTree& tree, const Spread& spread, const Stream& stream, double warps, Load& load) {
  double steps = spread.steps[stream.loop];
  double items = 1;
  double shared = 1;
  double accesses = stream.accesses;
  bool is_transposed = false;
  std::vector<double> window = spread.tile;
  for (size_t k = 0; k < stream.loops.size(); ++k) {
    items *= spread.items[stream.loops[k]];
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
      outer == analysis::kNoLoop || spread.steps[outer] == 0 ? 1 : steps / spread.steps[outer] / spread.items[inner];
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
  const double uncached = requests * warps * stream.footprint(spread.warp, kSector, false);
  load.uncached_sectors += uncached;
  load.sectors += stream.writes ? uncached : steps / items / remembered * stream.footprint(window, kSector, true);
  if (!stream.writes && !is_staged) load.cached_lines += stream.footprint(spread.tile, kLine, true);
  load.addressing[inner] += 2 * stream.accesses;
  if (!stream.writes) load.waits_in[inner] = true;
}

/// Memory is fast for long runs. Neighbouring gangs extend a run together; one gang's tiles come too far apart.
double scattering(const LoopTree& tree, const Spread& spread, const Stream& stream) {
  const size_t k = std::ranges::find(stream.strides, stream.size) - stream.strides.begin();
  if (k == stream.strides.size() || spread.among_gangs.contains(stream.loops[k])) return 1;
  const int loop = stream.loops[k];
  constexpr double kWastedBytes = 64;
  const double run = spread.tile[loop];
  return run >= tree.trips(loop) || run == 1 || tree.situation.shape[loop] == ir::kUnknownTrips ||
                 spread.staged.contains(loop)
             ? 1
             : 1 + kWastedBytes / (run * stream.size);
}

double compulsory_bytes(const LoopTree& tree, const Spread& spread, const std::vector<Stream>& streams) {
  std::vector<double> all;
  all.reserve(tree.loops.size());
  for (const LoopAnalysis& loop : tree.loops) all.push_back(tree.trips(loop.header.id));
  double bytes = 0;
  for (const Stream& stream : streams) {
    // What data scatters is taken to lie in the cache.
    if (std::ranges::max(stream.strides) < kScattered)
      bytes += kSector * stream.footprint(all, kSector, true) * scattering(tree, spread, stream);
  }
  return bytes;
}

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

Thread thread_of(const LoopTree& tree, const Spread& spread, const Load& load, const std::vector<Waits>& waits,
                 const ir::Schedule& schedule, double threads) {
  constexpr double kFewestRegisters = 28;
  constexpr double kMostRegisters = 255;
  const double limit = std::min(
      kMostRegisters, tree.situation.target.registers_per_processor / (threads * std::max(schedule.resident, 1)));
  Thread thread{spread.overhead, spread.waits, kFewestRegisters};
  for (const LoopAnalysis& loop : tree.loops) {
    const int id = loop.header.id;
    const double steps = spread.steps[id];
    double interleaved = 1;
    for (int outer = id; outer != analysis::kNoLoop; outer = tree.loops[outer].parent)
      interleaved *= spread.work[outer];
    // Interleaved iterations share their loop control and much of their addressing, but none of their arithmetic.
    const double sharable = std::min(load.addressing[id], loop.operations);
    thread.instructions +=
        steps * (loop.operations - sharable * (1 - 1 / std::sqrt(interleaved))) * (schedule.folds ? 0.9 : 1);
    // Values that live across an inner loop must fit. Loads in flight only make the compiler issue fewer at once.
    const bool is_inner =
        loop.parent != analysis::kNoLoop && steps > spread.steps[loop.parent] && spread.steps[loop.parent] > 0;
    const double each = is_inner ? 1.5 * std::max<double>(1, loop.header.reductions.size()) : std::sqrt(sharable);
    double pauses = 1 + waits[id].after_stores;
    double wanted = kFewestRegisters + interleaved * each;
    if (schedule.preload > 0 && pauses > 1) {
      pauses = std::min(pauses, std::ceil(waits[id].loads / schedule.preload));
      wanted += 2 * interleaved * std::min<double>(schedule.preload, waits[id].loads);
    }
    if (is_inner) thread.spilling = std::max(thread.spilling, wanted / limit);
    thread.registers = std::max(thread.registers, std::min(wanted, limit));
    if (load.waits_in[id])
      thread.chain += std::ceil(steps / spread.ahead[id]) * pauses * kLoadLatency * std::max(1.0, wanted / limit);
  }
  return thread;
}

double gpu_cycles(const LoopTree& tree, const std::vector<Stream>& streams, const std::vector<Waits>& waits,
                  const Contention& contention, const ir::Schedule& schedule) {
  const Target& target = tree.situation.target;
  const ThreadLayout layout = lay_out_threads(*tree.situation.kernel.analysis, schedule, target);
  const Spread spread = spread_of(tree, layout);
  const double warps = divide_up(layout.threads, kWarp);
  Load load{.addressing = std::vector<double>(tree.loops.size(), 1),
            .waits_in = std::vector<bool>(tree.loops.size()),
            .folds = schedule.folds};
  for (const Stream& stream : streams) add_stream(tree, spread, stream, warps, load);

  const auto [instructions, chain, registers, spilling] = thread_of(tree, spread, load, waits, schedule, warps * kWarp);
  const double resident = std::clamp(std::floor(std::min(target.max_threads_per_processor / (warps * kWarp),
                                                         target.registers_per_processor / (warps * kWarp * registers))),
                                     1.0, static_cast<double>(target.max_gangs_per_processor));
  const double kept = std::min(1.0, kFirstLevelBytes / (std::max(load.cached_lines, 1.0) * kLine * resident));
  const double sectors = std::max(load.sectors, kept * load.sectors + (1 - kept) * load.uncached_sectors);
  const double launched =
      schedule.gangs > 0 ? std::min(spread.gangs, static_cast<double>(schedule.gangs)) : spread.gangs;
  const double rounds = std::ceil(spread.gangs / launched);
  const double per_processor = std::ceil(launched / target.processors);
  const double tiles = per_processor * rounds;
  const double waves = std::max(1.0, per_processor / resident);
  const auto reductions = static_cast<double>(tree.situation.kernel.region.reductions.size());
  const double ending = layout.has_gangs() && reductions > 0 ? 3 * kGangLatency : 0;
  const double gathering = ending > 0 ? reductions * launched / layout.threads / 8 * kLoadLatency : 0;

  // Nothing hides the start and the end of a gang that has a multiprocessor nearly to itself.
  const double idle = waves * kGangLatency / (resident * resident);

  return kLaunch + gathering + idle +
         spilling * spilling *
             smooth_maximum({tiles * warps * instructions / kIssuePerCycle, tiles * warps * load.tags,
                             tiles * sectors * kSector / kSecondLevelBytesPerCycle,
                             compulsory_bytes(tree, spread, streams) / target.processors / kMemoryBytesPerCycle,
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
  return Microseconds((is_gpu ? gpu_cycles(tree_, streams_, waits_, contention_, schedule)
                              : cpu_cycles(tree_, streams_, contention_, schedule)) /
                      kCyclesPerMicrosecond);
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
