#pragma once

#include <set>
#include <vector>

#include "codegen/scheduling/loop_tree.h"
#include "codegen/thread_layout.h"

namespace acctune::codegen {

/// How a schedule spreads each loop, by id.
struct Spread {
  std::vector<double> warp;   ///< The iterations that one warp runs at once,
  std::vector<double> tile;   ///< that one gang has in hand,
  std::vector<double> items;  ///< that one thread has of those,
  std::vector<double> work;   ///< and that it interleaves.
  std::vector<double> width;  ///< The neighbours among those.
  std::vector<double> shift;
  std::vector<double> steps;  ///< How often a thread runs the body, for one tile of each gang axis.
  std::vector<double> ahead;  ///< The iterations whose loads a thread has in flight.
  std::vector<double> run;    ///< The consecutive iterations between which a thread keeps a stencil's points.
  std::set<int> staged;
  std::set<int> among_gangs;
  std::vector<int> order;  ///< The loops of the nests with gangs, slowest first.
  double gangs = 1;
  double overhead = 0;  ///< A thread's instructions for indices and reductions.
  double waits = 0;     ///< Its cycles in shuffles and barriers.
  double closing = 0;   ///< Its instructions for the reductions that end a gang, however many tiles that had.
};

Spread spread_of(const LoopTree& tree, const ThreadLayout& layout);

}  // namespace acctune::codegen
