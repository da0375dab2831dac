// A shared scalar is read when a kernel starts and written when it ends, by one gang or as a reduction of all.
// One that several threads may assign at once has to live in memory instead.
#include <algorithm>

#include "analysis/reductions.h"
#include "codegen/outlining/passes.h"
#include "codegen/statements.h"

namespace acctune::codegen {
namespace {

using ir::Expr;
using ir::VariableId;

/// Whether iterations that are promised independent assign it without reading it, as with a flag.
bool is_assigned_by_any_iteration(const ir::Block& body, VariableId id) {
  return ir::any_stmt(body, [&](const ir::Stmt& stmt) {
    const auto* loop = stmt.as<ir::Loop>();
    if (loop == nullptr || loop->promise != ir::Promise::Independent) return false;
    const ir::VariableUse use = ir::variable_use(stmt);
    return use.assigned.contains(id) && !use.read.contains(id);
  });
}

/// Lets the outermost loops that reduce into `id` use a variable of their own, which is then added in one step.
void isolate_reductions(ir::Procedure& code, ir::Block& block, VariableId id, const Expr& cell) {
  ir::Block result;
  for (ir::Stmt& stmt : block) {
    const ir::Reduction* reduction = stmt.is<ir::Loop>() ? reduction_of(stmt.as<ir::Loop>()->reductions, id) : nullptr;
    if (reduction == nullptr) {
      ir::for_each_block(stmt, [&](ir::Block& inner) { isolate_reductions(code, inner, id, cell); });
      result.push_back(std::move(stmt));
      continue;
    }
    const ir::Reducer reducer = reduction->reducer;
    const Expr part = define(code, result, code[id].name, analysis::identity_of(reducer, code[id].type));
    ir::Block loop{std::move(stmt)};
    ir::rename(loop, {{id, part->variable}});
    append(result, std::move(loop));
    const VariableId old = add_twin(code, id);
    result.push_back({ir::Declare{old}});
    result.push_back({ir::Atomic{cell, old, analysis::combine(reducer, code.read(old), part)}});
  }
  block = std::move(result);
}

/// Counters and the results of calls and atomics have to be variables.
void store_after(ir::Procedure& code, ir::Stmt stmt, VariableId id, const Expr& cell, ir::Block& out) {
  const Expr own = define(code, out, code[id].name, ir::load(code[id].type, cell));
  ir::Block renamed{std::move(stmt)};
  ir::rename(renamed, {{id, own->variable}});
  append(out, std::move(renamed));
  out.push_back({ir::Store{cell, own}});
}

VariableId move_to_memory(ir::Procedure& code, VariableId id) {
  const ir::Type type = code[id].type;
  const Expr cell =
      code.read(code.add({.name = code[id].name, .type = ir::Type::Pointer, .element = type, .is_restrict = true}));
  isolate_reductions(code, code.body, id, cell);
  ir::edit_blocks(code.body, [&](ir::Block& block) {
    ir::Block result;
    for (ir::Stmt& stmt : block) {
      if (ir::assigned_by(stmt) != id) {
        result.push_back(std::move(stmt));
      } else if (const auto* assign = stmt.as<ir::Assign>()) {
        result.push_back({ir::Store{cell, assign->value}, stmt.position});
      } else {
        store_after(code, std::move(stmt), id, cell, result);
      }
    }
    block = std::move(result);
  });
  const ir::Substitution loads{{id, ir::load(type, cell)}};
  ir::rewrite_exprs(code.body, ir::substitute(loads));
  return cell->variable;
}

/// A reduction of a gang loop into what all gangs share is a reduction of the kernel.
void lift_reductions(ir::Region& region, const ir::Loop& loop, bool is_sole_loop) {
  for (const ir::Reduction& reduction : loop.reductions) {
    const auto parameter = std::ranges::find(region.parameters, reduction.variable, &ir::Parameter::variable);
    if (parameter == region.parameters.end() || parameter->passing == ir::Passing::Value) continue;
    if (reduction_of(region.reductions, reduction.variable) != nullptr) continue;
    if (is_sole_loop || !reduction.is_scalar() ||
        analysis::find_reduction(region.code.body, reduction.variable) == reduction.reducer) {
      region.reductions.push_back(reduction);
    }
  }
}

}  // namespace

ir::VariableSet share_scalars(ir::Region& region, const Piece& piece) {
  ir::Procedure& code = region.code;
  ir::walk(code.body, [&](const ir::Stmt& stmt) {
    const auto* loop = stmt.as<ir::Loop>();
    if (loop != nullptr && (loop->id == piece.gang_loop || (piece.has_redundant_gangs && invites_gangs(*loop)))) {
      lift_reductions(region, *loop, !piece.has_redundant_gangs);
    }
  });
  const ir::VariableSet assigned = ir::variable_use(code.body).assigned;
  ir::VariableSet cells;
  for (ir::Parameter& parameter : region.parameters) {
    const VariableId id = parameter.variable;
    if (parameter.passing != ir::Passing::SharedScalar || !assigned.contains(id) ||
        reduction_of(region.reductions, id) != nullptr)
      continue;
    if (!piece.has_redundant_gangs && !is_assigned_by_any_iteration(code.body, id)) continue;
    parameter = {.variable = move_to_memory(code, id), .passing = ir::Passing::Array};
    cells.insert(parameter.variable);
  }
  return cells;
}

}  // namespace acctune::codegen
