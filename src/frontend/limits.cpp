#include "frontend/limits.h"

namespace acctune::frontend {
namespace {

constexpr int kMostNestedLoops = 32;
constexpr int kMostNestedNodes = 2500;
constexpr int kMostRegions = 5000;

}  // namespace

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
    if (loops > kMostNestedLoops)
      program.fail(node->getBeginLoc(), fmt::format("more than {} loops are nested here", kMostNestedLoops));
    if (depth > kMostNestedNodes) {
      const auto* expr = dyn_cast<Expr>(node);
      program.fail(expr != nullptr ? expr->getExprLoc() : node->getBeginLoc(),
                   fmt::format("statements and operators are nested more than {} deep here", kMostNestedNodes),
                   "split it into several statements");
    }
    for (const Stmt* child : node->children()) pending.push_back({child, depth + 1, loops});
  }
}

void check_region_limit(const Program& program) {
  int regions = 0;
  for (const Construct& construct : program.constructs()) {
    if (directive::is_compute(construct.kind()) && ++regions > kMostRegions)
      program.fail(construct.pragma->location, fmt::format("this file has more than {} compute regions", kMostRegions),
                   "split it into several files");
  }
}

}  // namespace acctune::frontend
