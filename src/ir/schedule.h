// A schedule says how a kernel's loops are spread over the device. It never changes what they compute.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace acctune::ir {

/// One or more loops, collapsed into one range of iterations. The range is cut into tiles of tile() iterations.
/// A gang takes whole tiles, and each of its threads() threads takes `work` iterations of a tile.
struct Axis {
  std::vector<int> loops;  ///< Loop ids, slowest first.
  bool gang = false;       ///< False: one gang runs all the tiles.
  int workers = 1;
  int lanes = 1;
  int work = 1;
  int unroll = 0;  ///< Of the loop over tiles; 0 leaves it to the compiler.
  int width = 1;   ///< A lane takes its work in runs of this many neighbours, which it may load at once.
  int shift = 0;   ///< The first tile starts this many iterations early, so that tiles start at aligned addresses.
  /// Of a sequential loop: the iterations for which the gang brings what its threads reuse into shared memory.
  /// Of an axis of a tile, if not 0: what is contiguous along it, and not along the lanes, passes through there.
  int stage = 0;
  int split = 1;         ///< This many gangs share the iterations of a reduction inside the gang loops.
  bool marches = false;  ///< A thread takes its work in order, and keeps what the next iteration would load again.

  int threads() const { return workers * lanes; }
  int tile() const { return threads() * work; }
  bool is_parallel() const { return gang || threads() > 1; }
  bool operator==(const Axis&) const = default;
};

/// Perfectly nested loops that are scheduled together, outermost axis first, in any order of the source's loops.
struct Nest {
  std::vector<Axis> axes;

  bool operator==(const Nest&) const = default;
};

/// Loops that no nest names run in order, as written. So the empty schedule is sequential execution.
struct Schedule {
  std::vector<Nest> nests;
  std::int64_t gangs = 0;  ///< 0: a gang for every tile.
  int resident = 0;        ///< Registers are capped so that a multiprocessor holds this many gangs; 0 leaves it open.
  bool folds = false;      ///< The launch's sizes and the alignment of its arrays are compiled in.
  int combine = 0;         ///< A gang gathers its atomic updates of the first so many elements of an array.
  int preload = 0;         ///< So many loads at a time move up past the stores that miss them.
  bool fast_math = false;  ///< The user has allowed arithmetic that is not IEEE.

  bool operator==(const Schedule&) const = default;
};

/// For example "0 gang worker(4) work(2), 1*2 gang vector(64); 3 unroll(4); gangs(264)", or "seq".
/// The database stores this text, so later releases must keep reading it.
std::string to_string(const Schedule& schedule);

/// Throws UserError on text that to_string could not have written.
Schedule parse_schedule(std::string_view text);

}  // namespace acctune::ir
