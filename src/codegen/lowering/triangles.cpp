// In `for (i = j; i < n; i++)`, threads with neighbouring j start in different rows and stay apart, so that a warp
// walks down a diagonal. A short first loop brings them to one row, from which they go on side by side.
#include <algorithm>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

bool has_threads_along(const Lowering& lowering, int loop) {
  return std::ranges::any_of(lowering.layout.nests, [&](const auto& entry) {
    return std::ranges::any_of(entry.second.nest->axes,
                               [&](const ir::Axis& axis) { return axis.threads() > 1 && axis.loops.back() == loop; });
  });
}

bool is_reshaped(const Lowering& lowering, int loop) {
  const auto nest = lowering.layout.nests.find(loop);
  if (nest == lowering.layout.nests.end()) return false;
  const ir::Axis& axis = nest->second.nest->axes.front();
  return axis.marches || axis.split > 1;
}

}  // namespace

void line_up_triangles(Lowering& lowering, ir::Block& body) {
  for (const LoopAnalysis& found : lowering.found.loops) {
    const int id = found.header.id;
    if (!found.is_triangular || !lowering.is_cuda() || !has_threads_along(lowering, found.parent) ||
        is_reshaped(lowering, id))
      continue;
    ir::edit_blocks(body, [&](ir::Block& block) {
      const auto rest = find_loop(block, id);
      if (rest == block.end()) return;
      ir::Stmt head = *rest;
      const ir::Loop& loop = found.header;
      const ir::Expr within = ir::binary(ir::Op::BitAnd, ir::cast(ir::Type::Int64, loop.start), int64(kWarp - 1));
      restrict_iterations(lowering, *head.as<ir::Loop>(), int64(0), int64(kWarp) - within);
      restrict_iterations(lowering, *rest->as<ir::Loop>(), int64(kWarp) - within, int64(INT64_MAX));
      block.insert(rest, std::move(head));
    });
  }
}

}  // namespace acctune::codegen
