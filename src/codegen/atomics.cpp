#include "codegen/atomics.h"

#include <algorithm>

#include "codegen/kernel_analysis.h"
#include "codegen/statements.h"

namespace acctune::codegen {

using ir::Op;
using ir::Reducer;

std::optional<Accumulation> as_accumulation(const ir::Atomic& atomic) {
  const ir::Expr& updated = atomic.updated;
  if (!updated || updated->operands.size() != 2 || ir::size_of(updated->type) < 4 || ir::is_complex(updated->type))
    return std::nullopt;
  const auto is_old = [&](size_t side) {
    return updated[side].is(Op::Variable) && updated[side]->variable == atomic.old &&
           !ir::mentions(updated[1 - side], atomic.old);
  };
  if (!is_old(0) && !is_old(1)) return std::nullopt;
  const ir::Expr& other = updated[is_old(0) ? 1 : 0];
  if (updated.is(Op::Add)) return Accumulation{Reducer::Add, other};
  if (updated.is(Op::Subtract) && is_old(0)) return Accumulation{Reducer::Add, ir::unary(Op::Negate, other)};
  if (ir::size_of(updated->type) != 4) return std::nullopt;
  switch (updated->op) {
    case Op::BitAnd: return Accumulation{Reducer::BitAnd, other};
    case Op::BitOr: return Accumulation{Reducer::BitOr, other};
    case Op::BitXor: return Accumulation{Reducer::BitXor, other};
    default: return std::nullopt;
  }
}

std::vector<AccumulatedArray> find_accumulated_arrays(const Kernel& kernel) {
  const KernelAnalysis& found = *kernel.analysis;
  const ir::Block& body = kernel.region.code.body;
  if (!kernel.functions.empty() || !holds<ir::Atomic>(body)) return {};
  ir::VariableSet read;
  ir::walk(body, [&](const ir::Stmt& stmt) {
    ir::VariableSet own;
    ir::for_each_expr(stmt, [&](const ir::Expr& expr) { ir::collect_variables(expr, own); });
    if (const auto* atomic = stmt.as<ir::Atomic>()) own.erase(atomic->old);
    read.merge(own);
  });
  std::vector<AccumulatedArray> arrays;
  std::map<ir::VariableId, std::ptrdiff_t> updates;
  ir::walk(body, [&](const ir::Stmt& stmt) {
    const auto* atomic = stmt.as<ir::Atomic>();
    const auto update = atomic != nullptr && !read.contains(atomic->old) ? as_accumulation(*atomic) : std::nullopt;
    const ir::Expr base = update ? base_of(atomic->address) : ir::Expr();
    if (!base.is(Op::Variable) || !found.parameter_index.contains(base->variable) ||
        found.parameter_index.contains(atomic->old))
      return;
    if (!updates.contains(base->variable)) arrays.push_back({base->variable, update->reducer, update->operand->type});
    const AccumulatedArray& array = *std::ranges::find(arrays, base->variable, &AccumulatedArray::variable);
    if (array.reducer == update->reducer && array.type == update->operand->type) ++updates[base->variable];
  });
  std::erase_if(arrays, [&](const AccumulatedArray& array) {
    const auto is_its = [&](const analysis::Access& access) { return access.root.variable == array.variable; };
    return std::ranges::count_if(found.map.accesses, is_its) != updates[array.variable] ||
           reduction_of(kernel.region.reductions, array.variable) != nullptr;
  });
  return arrays;
}

}  // namespace acctune::codegen
