#include "codegen/scheduling/traffic.h"

#include <cmath>

namespace acctune::codegen {
namespace {

/// The share of a stream's runs that start at a multiple of so many bytes.
double on_boundary(const Spread& spread, const Stream& stream, double bytes) {
  if (stream.walking_loop == analysis::kNoLoop || stream.period < bytes) return 0.5;
  return stream.is_aligned(bytes, spread.shift[stream.walking_loop]) ? 1 : 0;
}

void add_stream(const LoopTree& tree, const Spread& spread, const Stream& stream, double warps, bool folds,
                Traffic& traffic) {
  double steps = spread.steps[stream.loop];
  double items = 1;
  double shared = 1;
  double together = 1;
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
    if (!folds || stream.strides[k] != stream.size) continue;
    const double wide = std::min(spread.width[stream.loops[k]], std::max(1.0, kWidestAccess / stream.size));
    together *= on_boundary(spread, stream, wide * stream.size) == 1 ? wide : std::sqrt(wide);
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

  const double requests = std::max(accesses, 1.0) * steps / shared / together / (is_hoisted ? own_steps : 1);
  constexpr double kWordsInSharedLoad = 4;
  const bool is_staged = spread.staged.contains(inner) && !stream.writes && std::ranges::count(stream.strides, 0) > 0;
  constexpr double kThroughSharedMemory = 3;
  const double on_sector = on_boundary(spread, stream, kSector);
  const double on_line = on_boundary(spread, stream, kCacheLine);
  const double direct =
      is_transposed ? kThroughSharedMemory : stream.footprint(spread.warp, kCacheLine, false, on_line);
  traffic.tags += requests * (is_staged ? 2 / kWordsInSharedLoad : direct);
  const double uncached = requests * warps * stream.footprint(spread.warp, kSector, false, on_sector);
  traffic.uncached_sectors += uncached;
  traffic.sectors +=
      stream.writes ? uncached : steps / items / remembered * stream.footprint(window, kSector, true, on_sector);
  if (!stream.writes && !is_staged) traffic.cached_lines += stream.footprint(spread.tile, kCacheLine, true);
  traffic.addressing[inner] += 2 * stream.accesses;
  if (stream.writes) return;
  const double words = std::ceil(stream.size / 4);
  traffic.words[inner] += std::max(accesses, 1.0) * words / shared;
  traffic.widest[inner] = std::max(traffic.widest[inner], words);
}

/// Memory is fast for long runs. Neighbouring gangs extend a run together; one gang's tiles come too far apart.
double scattering(const LoopTree& tree, const Spread& spread, const Stream& stream) {
  const size_t k = std::ranges::find(stream.strides, stream.size) - stream.strides.begin();
  if (k == stream.strides.size() || spread.among_gangs.contains(stream.loops[k])) return 1;
  const int loop = stream.loops[k];
  constexpr double kWastedBytes = 128;
  const double run = spread.tile[loop];
  return run >= tree.trips(loop) || run == 1 || tree.situation.shape[loop] == ir::kUnknownTrips ||
                 spread.staged.contains(loop)
             ? 1
             : 1 + kWastedBytes / (run * stream.size);
}

/// Whether the gangs that run at one time write near each other.
bool is_in_order(const Spread& spread, const Stream& stream) {
  double last = HUGE_VAL;
  for (const int loop : spread.order) {
    const double stride = stream.stride_along(loop);
    if (stride > last || (stride > 0 && !spread.among_gangs.contains(loop))) return false;
    if (stride > 0) last = stride;
  }
  return true;
}

}  // namespace

Traffic traffic_of(const LoopTree& tree, const Spread& spread, const std::vector<Stream>& streams, double warps,
                   bool folds) {
  Traffic traffic{.addressing = std::vector<double>(tree.loops.size(), 1),
                  .words = std::vector<double>(tree.loops.size()),
                  .widest = std::vector<double>(tree.loops.size())};
  for (const Stream& stream : streams) add_stream(tree, spread, stream, warps, folds, traffic);
  return traffic;
}

double memory_bytes(const LoopTree& tree, const Spread& spread, const std::vector<Stream>& streams) {
  constexpr double kSectorsInTwoParts = 1.25;
  constexpr double kFarApart = 1.2;
  std::vector<double> all;
  all.reserve(tree.loops.size());
  for (const LoopAnalysis& loop : tree.loops) all.push_back(tree.trips(loop.header.id));
  double bytes = 0;
  for (const Stream& stream : streams) {
    // What data scatters is taken to lie in the cache.
    if (std::ranges::max(stream.strides) >= kScattered) continue;
    const bool is_torn = stream.writes && on_boundary(spread, stream, kSector) == 0;
    bytes += kSector * stream.footprint(all, kSector, true) * scattering(tree, spread, stream) *
             (is_torn ? kSectorsInTwoParts : 1) * (stream.writes && !is_in_order(spread, stream) ? kFarApart : 1);
  }
  return bytes;
}

}  // namespace acctune::codegen
