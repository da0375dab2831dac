#include <algorithm>

#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

/// Whether the statements give the same values if each iteration of the loop repeats them, and cost little.
bool can_sink(const ir::Block& before, const ir::Stmt& inner) {
  const ir::VariableUse use = ir::variable_use(before);
  const ir::VariableSet changed = ir::variable_use(inner).assigned;
  bool movable =
      std::ranges::includes(use.declared, use.assigned) &&
      std::ranges::none_of(changed, [&](ir::VariableId id) { return use.touches(id) || use.declared.contains(id); });
  for (const ir::Stmt& stmt : before) {
    movable = movable && (stmt.is<ir::Assign>() || (stmt.is<ir::Declare>() && !stmt.as<ir::Declare>()->bytes));
  }
  ir::walk_exprs(before,
                 [&](const ir::Expr& expr) { movable = movable && !expr.is(ir::Op::Load) && !expr.is(ir::Op::Math); });
  ir::for_each_expr(inner, [&](const ir::Expr& expr) { movable = movable && !ir::mentions_any(expr, use.declared); });
  const auto& reductions = inner.as<ir::Loop>()->reductions;
  return movable &&
         std::ranges::none_of(reductions, [&](const ir::Reduction& r) { return use.declared.contains(r.variable); });
}

void tighten(ir::Loop& outer) {
  ir::Block& body = outer.body;
  auto* inner = body.size() > 1 ? body.back().as<ir::Loop>() : nullptr;
  if (inner == nullptr || outer.promise == ir::Promise::Seq || inner->promise == ir::Promise::Seq) return;
  if (std::any_of(body.begin(), body.end() - 1,
                  [](const ir::Stmt& stmt) { return !stmt.is<ir::Assign>() && !stmt.is<ir::Declare>(); }))
    return;
  const ir::Block before(body.begin(), body.end() - 1);
  if (!can_sink(before, body.back())) return;
  inner->body.insert(inner->body.begin(), before.begin(), before.end());
  body.erase(body.begin(), body.end() - 1);
}

/// No iteration of a gang loop can count on what another left in a gang's private array, so each may have its own.
void sink_private_arrays(ir::Block& body) {
  for (size_t k = body.size(); k-- > 0;) {
    const auto* declare = body[k].as<ir::Declare>();
    if (declare == nullptr || !declare->bytes) continue;
    const auto uses = [&](const ir::Stmt& stmt) { return ir::variable_use(stmt).touches(declare->variable); };
    if (std::ranges::count_if(body, uses) != 1) continue;
    auto* loop = std::ranges::find_if(body, uses)->as<ir::Loop>();
    if (loop == nullptr || loop->promise != ir::Promise::Independent ||
        reduction_of(loop->reductions, declare->variable) != nullptr)
      continue;
    if (ir::contains(declare->bytes, ir::Op::Load) || ir::mentions_any(declare->bytes, ir::variable_use(body).assigned))
      continue;
    loop->body.insert(loop->body.begin(), body[k]);
    body.erase(body.begin() + static_cast<std::ptrdiff_t>(k));
  }
}

}  // namespace

void tighten_nests(Draft& draft) {
  ir::Region& region = draft.region;
  const bool has_one_gang = region.sizes.gangs && ir::as_integer(region.sizes.gangs) == 1;
  if (region.construct == ir::Construct::Parallel && !has_one_gang) sink_private_arrays(region.code.body);
  ir::walk(region.code.body, [](ir::Stmt& stmt) {
    if (auto* loop = stmt.as<ir::Loop>()) tighten(*loop);
  });
}

}  // namespace acctune::codegen
