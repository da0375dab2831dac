// Predicts a schedule's time from the IR alone. It chooses among default schedules and orders a search's first
// trials; nothing that it gives is ever reported as a measurement.
#pragma once

#include "codegen/scheduling/contention.h"
#include "codegen/scheduling/streams.h"
#include "support/units.h"

namespace acctune::codegen {

class CostModel {
 public:
  explicit CostModel(const LoopTree& tree)
      : tree_(tree), streams_(find_streams(tree)), waits_(find_waits(tree)), contention_(find_contention(tree)) {}

  /// The schedule must be legal.
  Microseconds predict(const ir::Schedule& schedule) const;

  /// Of these loops, the one along which neighbouring lanes touch the least memory; the last among equals.
  int best_for_lanes(const std::vector<int>& loops) const;

  /// The shift that aligns the tiles of this loop with what it writes, or else with what it reads.
  int aligning_shift(int loop) const;

  /// The most loads of one iteration that `preload` could make at once; 0 if none has to wait for a store.
  int loads_to_gather() const;

  /// Whether a stencil reads, in one iteration of the loop, what it read in the one before.
  bool reads_again_along(int loop) const;
  /// Whether some array is read along `loop`, and across `lane_loop`.
  bool reads_transposed(int loop, int lane_loop) const;

  const Contention& contention() const { return contention_; }

 private:
  const LoopTree& tree_;
  std::vector<Stream> streams_;
  std::vector<Waits> waits_;
  Contention contention_;
};

}  // namespace acctune::codegen
