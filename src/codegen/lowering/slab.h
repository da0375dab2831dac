// A slab is the part of an array that a tile reads, copied to the gang's shared memory.
#pragma once

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {

struct SlabSide {
  int length = 1;
  int pitch = 1;  ///< In elements.
  Locator locate;
  ir::Expr filled;  ///< How much of `length` exists; absent if all does.
};

struct Slab {
  ir::Expr load;  ///< In terms of the source's counters.
  ir::Expr start;
  std::vector<SlabSide> sides;  ///< Neighbouring threads copy along the first.

  /// Gives nothing if shared memory has no room.
  static std::optional<Slab> reserve(Lowering& lowering, ir::Expr load, std::vector<SlabSide> sides);
  /// The address of the element at a position along each side.
  ir::Expr place(const std::vector<ir::Expr>& positions) const;
};

/// The gang copies the slabs, between barriers.
void fill_slabs(Lowering& lowering, const std::vector<Slab>& slabs, ir::Block& out);

/// A load of an interleaved body, as a place in the tile.
struct TileRead {
  ir::Expr load;                    ///< In terms of the source's counters.
  std::vector<size_t> axes;         ///< Those that it moves with, in their order,
  std::vector<ir::Expr> positions;  ///< and where it lies along each.
};

/// Gives nothing unless the array is only read, and the address holds no variable of `varying` but the axes' counters.
std::optional<TileRead> as_tile_read(const Lowering& lowering, const ir::Expr& load, const std::vector<TileAxis>& axes,
                                     const ir::VariableSet& varying);

/// Whether a step of the counter moves the load to the next element.
bool is_contiguous_along(const ir::Expr& load, ir::VariableId counter);

/// The two kinds of staging: within the sequential loops of a body, and of what it reads across the lanes.
void stage_loops(Lowering& lowering, ir::Block& body, const std::vector<TileAxis>& axes,
                 const ir::VariableSet& varying);
void stage_transposes(Lowering& lowering, ir::Block& body, const std::vector<TileAxis>& axes,
                      const ir::VariableSet& varying);

}  // namespace acctune::codegen
