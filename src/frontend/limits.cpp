#include "frontend/limits.h"

#include "frontend/common/limits.h"

namespace acctune::frontend {

void check_nesting_limits(const Program& program, const FunctionDecl* function) {
  struct Nested {
    const Stmt* node = nullptr;
    int depth = 0;
    int loops = 0;
  };
  for (std::vector<Nested> pending{{function->getBody()}}; !pending.empty();) {
    const auto [node, depth, outer_loops] = pending.back();
    pending.pop_back();
    if (node == nullptr) continue;
    const int loops = outer_loops + (isa<ForStmt, WhileStmt, CXXForRangeStmt>(node) ? 1 : 0);
    if (loops > kMostNestedLoops) throw too_many_loops(program.position(node->getBeginLoc()));
    if (depth > kMostNestedNodes) {
      const auto* expr = dyn_cast<Expr>(node);
      throw too_deep(program.position(expr != nullptr ? expr->getExprLoc() : node->getBeginLoc()), kMostNestedNodes);
    }
    for (const Stmt* child : node->children()) pending.push_back({child, depth + 1, loops});
  }
}

void check_region_limit(const Program& program) {
  int regions = 0;
  for (const Construct& construct : program.constructs()) {
    if (directive::is_compute(construct.kind()) && ++regions > kMostRegions)
      throw too_many_regions(program.position(construct.pragma->location));
  }
}

}  // namespace acctune::frontend
