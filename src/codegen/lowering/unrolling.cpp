// Interleaving and unrolling multiply, so unrolling is cut back to what NVRTC compiles quickly.
#include <algorithm>
#include <bit>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

/// Gives the accesses that the compiler will see in the block.
int limit_in(ir::Block& block) {
  int accesses = 0;
  std::vector<ir::Expr> loads;
  for (ir::Stmt& stmt : block) {
    int inside = 0;
    ir::for_each_block(stmt, [&](ir::Block& inner) { inside += limit_in(inner); });
    if (auto* loop = stmt.as<ir::Loop>()) {
      const int fitting = std::max(1, kMostAccessesInLoop / std::max(inside, 1));
      if (fitting < (loop->unroll > 0 ? loop->unroll : kCompilersUnroll)) loop->unroll = fitting;
      // NVRTC 13.0 can take a count such as min(3, 47 - i) for a multiple of 3 or 5, and then leaves out the remainder.
      if (!iterations_of(*loop).is(ir::Op::Constant))
        loop->unroll = static_cast<int>(std::bit_floor(static_cast<unsigned>(loop->unroll)));
      inside *= std::max(loop->unroll, 1);
    }
    accesses += inside + (has_effect(stmt) ? 1 : 0);
    ir::for_each_expr(stmt, [&](const ir::Expr& root) {
      ir::walk(root, [&](const ir::Expr& expr) {
        if (expr.is(ir::Op::Load) && loads.size() < kMostAccessesInLoop &&
            std::ranges::find(loads, expr) == loads.end())
          loads.push_back(expr);
      });
    });
  }
  return accesses + static_cast<int>(loads.size());
}

}  // namespace

void limit_unrolling(ir::Block& body) { limit_in(body); }

}  // namespace acctune::codegen
