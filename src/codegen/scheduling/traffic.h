// What a schedule makes of a kernel's streams: the requests to the caches, and the bytes from memory.
#pragma once

#include "codegen/scheduling/spread.h"
#include "codegen/scheduling/streams.h"

namespace acctune::codegen {

constexpr double kSector = 32;

/// What one gang asks of the caches for one tile.
struct Traffic {
  double tags = 0;                 ///< Per warp.
  double sectors = 0;              ///< Moved between the cache levels.
  double uncached_sectors = 0;     ///< The same if the first level kept nothing.
  double cached_lines = 0;         ///< What it must hold for that.
  std::vector<double> addressing;  ///< By loop: the instructions of an iteration that interleaving can share.
  std::vector<double> words;       ///< By loop: the registers that an iteration loads.
  std::vector<double> widest;      ///< By loop: the registers of its widest load.
};

Traffic traffic_of(const LoopTree& tree, const Spread& spread, const std::vector<Stream>& streams, double warps,
                   bool folds);

/// What the whole launch moves to and from memory, with what a poor order wastes.
double memory_bytes(const LoopTree& tree, const Spread& spread, const std::vector<Stream>& streams);

}  // namespace acctune::codegen
