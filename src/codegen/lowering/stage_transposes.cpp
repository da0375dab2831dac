// An operand that is contiguous along another axis than the lanes' wastes most of each sector that a warp loads.
// The gang copies its tile along that axis instead, and the lanes read it across, from shared memory.
#include <algorithm>

#include "codegen/lowering/slab.h"

namespace acctune::codegen {
namespace {

/// Moves the staged axis along which the read is contiguous to the front. Says whether there is one.
bool put_contiguous_first(TileRead& read, const std::vector<TileAxis>& axes) {
  for (size_t k = 0; k < read.axes.size(); ++k) {
    const TileAxis& axis = axes[read.axes[k]];
    if (!axis.is_staged || !is_contiguous_along(read.load, axis.fastest)) continue;
    std::swap(read.axes[k], read.axes.front());
    std::swap(read.positions[k], read.positions.front());
    return read.axes.size() > 1;
  }
  return false;
}

/// Odd pitches spread each column over all the banks.
std::vector<SlabSide> sides_of(const TileRead& read, const std::vector<TileAxis>& axes) {
  std::vector<SlabSide> sides;
  int pitch = 1;
  for (const size_t axis : read.axes) {
    sides.push_back({axes[axis].length, pitch, axes[axis].locate});
    pitch = (pitch * axes[axis].length) | 1;
  }
  return sides;
}

}  // namespace

void stage_transposes(Lowering& lowering, ir::Block& body, const std::vector<TileAxis>& axes,
                      const ir::VariableSet& varying) {
  if (std::ranges::none_of(axes, &TileAxis::is_staged)) return;
  std::vector<Slab> slabs;
  const auto from_slab = [&](const ir::Expr& load) -> ir::Expr {
    auto read = as_tile_read(lowering, load, axes, varying);
    if (!read || !put_contiguous_first(*read, axes)) return {};
    auto slab = std::ranges::find(slabs, read->load, &Slab::load);
    if (slab == slabs.end()) {
      auto made = Slab::reserve(lowering, read->load, sides_of(*read, axes));
      if (!made) return {};
      slab = slabs.insert(slab, std::move(*made));
    }
    return ir::load(load->type, slab->place(read->positions));
  };
  for (ir::Stmt& stmt : body) rewrite_sure_loads(stmt, from_slab);
  if (slabs.empty()) return;
  ir::Block staged;
  fill_slabs(lowering, slabs, staged);
  append(staged, std::move(body));
  body = std::move(staged);
}

}  // namespace acctune::codegen
