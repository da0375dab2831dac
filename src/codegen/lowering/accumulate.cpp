// `c[i][j] += ...` in a loop over k loads and stores the element in every iteration. A compiler keeps it in a register
// only until iterations of i and j are interleaved, when it can no longer tell the elements apart.
#include <algorithm>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {
namespace {

using ir::Expr;

/// Whether every use of the array in the loop is a load or a store of this one element.
bool is_only_element(const ir::Stmt& loop, const ir::Store& store) {
  const ir::VariableId array = base_of(store.address)->variable;
  int others = 0;
  ir::walk_exprs(loop, [&](const Expr& expr) {
    if (expr.is(ir::Op::Variable) && expr->variable == array) ++others;
    if (expr.is(ir::Op::Load) && expr[0] == store.address && expr->type == store.value->type) --others;
  });
  ir::walk(loop, [&](const ir::Stmt& stmt) {
    const auto* other = stmt.as<ir::Store>();
    if (other != nullptr && other->address == store.address && other->value->type == store.value->type) --others;
  });
  return others == 0;
}

std::optional<ir::Store> find_accumulator(const Lowering& lowering, const ir::Stmt& stmt) {
  const ir::Loop& loop = *stmt.as<ir::Loop>();
  const ir::VariableUse use = ir::variable_use(stmt);
  const auto is_steady = [&](const Expr& expr) {
    return !ir::mentions_any(expr, use.assigned) && !ir::contains(expr, ir::Op::Load);
  };
  if (!has_steady_range(stmt) || holds<ir::Label>(stmt) || !loop.declares_counter) return std::nullopt;
  for (const ir::Stmt& inner : loop.body) {
    const auto* store = inner.as<ir::Store>();
    if (store == nullptr || !is_steady(store->address) || !base_of(store->address).is(ir::Op::Variable)) continue;
    const ir::VariableId array = base_of(store->address)->variable;
    // Another pointer into the array would be one that the code assigns.
    const auto is_alias = [&](const analysis::Access& access) {
      return access.root.variable == array && base_of(access.address) != base_of(store->address);
    };
    if (lowering.found.parameter_index.contains(array) && std::ranges::none_of(lowering.found.map.accesses, is_alias) &&
        is_only_element(stmt, *store))
      return *store;
  }
  return std::nullopt;
}

void hold(Lowering& lowering, ir::Stmt& stmt, const ir::Store& store, ir::Block& before, ir::Block& after) {
  const Expr element = ir::load(store.value->type, store.address);
  const Expr held =
      lowering.define(before, lowering.out.code[base_of(store.address)->variable].name + "_element", element);
  ir::walk(stmt, [&](ir::Stmt& inner) {
    if (const auto* other = inner.as<ir::Store>(); other != nullptr && other->address == store.address)
      inner.node = ir::Assign{held->variable, other->value};
  });
  ir::rewrite_exprs(stmt, [&](const Expr& expr) { return expr == element ? held : expr; });
  after.push_back({ir::Store{store.address, held}});
}

}  // namespace

void hold_accumulators(Lowering& lowering, ir::Block& body) {
  if (!lowering.facts.no_overlap) return;
  std::set<int> spread;
  for (const auto& [first, nest] : lowering.layout.nests) {
    for (int loop = first; !nest.is_plain() && loop <= nest.last_loop; ++loop) spread.insert(loop);
  }
  ir::edit_blocks(body, [&](ir::Block& block) {
    for (ir::Stmt& stmt : block) {
      const auto* loop = stmt.as<ir::Loop>();
      if (loop == nullptr || loop->id < 0 || holds<ir::Loop>(loop->body) || spread.contains(loop->id) ||
          lowering.found.loops[loop->id].may_be_gang)
        continue;
      ir::Block before;
      ir::Block after;
      while (const auto store = find_accumulator(lowering, stmt)) hold(lowering, stmt, *store, before, after);
      if (before.empty()) continue;
      const Expr runs = is_less(int64(0), ir::trip_count(*loop));
      before.push_back(std::move(stmt));
      append(before, std::move(after));
      stmt = {ir::If{runs, std::move(before)}};
    }
  });
}

}  // namespace acctune::codegen
