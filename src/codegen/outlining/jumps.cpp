// Jumps hide a loop's structure from analysis, and most of them only skip the rest of a block.
#include <algorithm>
#include <utility>

#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

/// Deeper nesting than this costs more than the jump.
constexpr int kDeepestFolding = 32;

bool is_goto(const ir::Stmt& stmt, int label) { return stmt.is<ir::Goto>() && stmt.as<ir::Goto>()->label == label; }

bool ends_with_goto(const ir::Block& block, int label) {
  if (block.empty()) return false;
  const auto* branch = block.back().as<ir::If>();
  if (branch == nullptr) return is_goto(block.back(), label);
  return ends_with_goto(branch->then_block, label) && ends_with_goto(branch->else_block, label);
}

/// The end of `block` is where `label` stands.
void fold_gotos(ir::Block& block, int label, int depth) {
  if (depth > kDeepestFolding || holds<ir::Label>(block)) return;
  for (auto stmt = block.begin(); stmt != block.end(); ++stmt) {
    if (is_goto(*stmt, label)) {
      block.erase(stmt, block.end());
      return;
    }
    auto* branch = stmt->as<ir::If>();
    if (branch == nullptr) continue;
    const bool then_leaves = ends_with_goto(branch->then_block, label);
    if (!then_leaves && !ends_with_goto(branch->else_block, label) && stmt + 1 != block.end()) continue;
    std::move(stmt + 1, block.end(), std::back_inserter(then_leaves ? branch->else_block : branch->then_block));
    fold_gotos(branch->then_block, label, depth + 1);
    fold_gotos(branch->else_block, label, depth + 1);
    block.erase(stmt + 1, block.end());
    return;
  }
}

void replace_continues(ir::Block& block, int label) {
  for (ir::Stmt& stmt : block) {
    if (stmt.is<ir::Continue>()) stmt.node = ir::Goto{label};
    if (stmt.is<ir::If>()) ir::for_each_block(stmt, [&](ir::Block& inner) { replace_continues(inner, label); });
  }
}

}  // namespace

void end_with_label(ir::Block& block, int label) {
  const auto is_used = [&] { return ir::any_stmt(block, [&](const ir::Stmt& stmt) { return is_goto(stmt, label); }); };
  if (is_used()) fold_gotos(block, label, 0);
  if (is_used()) block.push_back({ir::Label{label}});
}

int unused_label(const ir::Block& block) {
  int next = 0;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (const auto* label = stmt.as<ir::Label>()) next = std::max(next, label->id + 1);
  });
  return next;
}

void remove_continues(ir::Block& body) {
  int label = unused_label(body);
  const auto remove = [&](ir::Block& loop_body) {
    replace_continues(loop_body, label);
    end_with_label(loop_body, label++);
  };
  ir::walk(body, [&](ir::Stmt& stmt) {
    if (auto* loop = stmt.as<ir::Loop>()) remove(loop->body);
    if (auto* repeat = stmt.as<ir::While>()) {
      remove(repeat->body);
      append(repeat->body, std::exchange(repeat->step, {}));
    }
  });
}

}  // namespace acctune::codegen
