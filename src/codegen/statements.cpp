#include "codegen/statements.h"

#include <algorithm>

namespace acctune::codegen {

using ir::Expr;

namespace {

Expr with_sure_loads(const Expr& expr, const ir::Rewriter& replace) {
  if (expr.is(ir::Op::Select) || expr.is(ir::Op::And) || expr.is(ir::Op::Or)) return expr;
  if (Expr replaced = expr.is(ir::Op::Load) ? replace(expr) : Expr()) return replaced;
  std::vector<Expr> operands;
  bool is_same = true;
  for (const Expr& operand : expr->operands) {
    operands.push_back(operand ? with_sure_loads(operand, replace) : operand);
    is_same = is_same && operands.back().is_same_node(operand);
  }
  return is_same ? expr : ir::with_operands(expr, std::move(operands));
}

}  // namespace

Expr define(ir::Procedure& code, ir::Block& block, std::string name, const Expr& value) {
  const ir::VariableId id = code.add({.name = std::move(name), .type = value->type});
  block.push_back({ir::Declare{id}});
  block.push_back({ir::Assign{id, value}});
  return code.read(id);
}

ir::VariableId add_twin(ir::Procedure& code, ir::VariableId original) {
  ir::Variable twin = code[original];
  twin.is_restrict = false;
  return code.add(std::move(twin));
}

void append(ir::Block& block, ir::Block more) { std::ranges::move(more, std::back_inserter(block)); }

void append_if(ir::Block& block, const Expr& condition, ir::Block body) {
  if (ir::as_integer(condition) == 1) {
    append(block, std::move(body));
  } else if (!body.empty()) {
    block.push_back({ir::If{condition, std::move(body)}});
  }
}

ir::Loop counting_loop(const Expr& counter, const Expr& start, const Expr& limit, const Expr& step) {
  const ir::Type type = counter->type;
  return {.counter = counter->variable,
          .start = ir::cast(type, start),
          .limit = ir::cast(type, limit),
          .step = ir::cast(type, step)};
}

Expr counter_at(const ir::Loop& loop, const Expr& number) {
  const ir::Type type = loop.start->type;
  if (ir::as_integer(loop.step) == -1) return loop.start - ir::cast(type, number);
  // The distance from the start may not fit the counter's type, though the sum does.
  const ir::Type wide = ir::as_integer(loop.step) == 1 ? type : ir::Type::Int64;
  return ir::cast(type, ir::cast(wide, loop.start) + ir::cast(wide, number) * ir::cast(wide, loop.step));
}

Expr iterations_of(const ir::Loop& loop) { return ir::binary(ir::Op::Max, ir::trip_count(loop), int64(0)); }

bool has_steady_range(const ir::Stmt& stmt) {
  const ir::Loop& loop = *stmt.as<ir::Loop>();
  const ir::VariableSet assigned = ir::variable_use(stmt).assigned;
  const auto is_steady = [&](const Expr& expr) {
    return !ir::mentions_any(expr, assigned) && !ir::contains(expr, ir::Op::Load);
  };
  return !ir::exits_early(loop) && is_steady(loop.start) && is_steady(loop.limit) && is_steady(loop.step);
}

bool has_effect(const ir::Stmt& stmt) {
  return stmt.is<ir::Store>() || stmt.is<ir::Copy>() || stmt.is<ir::Atomic>() || stmt.is<ir::Call>() ||
         stmt.is<ir::Print>() || stmt.is<ir::Fail>() || stmt.is<ir::Effect>();
}

ir::Block::iterator find_loop(ir::Block& block, int id) {
  return std::ranges::find_if(
      block, [&](const ir::Stmt& stmt) { return stmt.is<ir::Loop>() && stmt.as<ir::Loop>()->id == id; });
}

void rewrite_sure_loads(ir::Stmt& stmt, const ir::Rewriter& replace) {
  if (!stmt.is<ir::Assign>() && !stmt.is<ir::Store>()) return;
  ir::for_each_expr(stmt, [&](Expr& expr) { expr = with_sure_loads(expr, replace); });
}

Expr base_of(const Expr& address) { return address.is(ir::Op::Address) ? base_of(address[0]) : address; }

Expr advance(const Expr& pointer, const Expr& bytes) {
  const auto known = ir::as_integer(bytes);
  if (known == 0) return pointer;
  return known ? ir::member(pointer, *known) : ir::element(pointer, {bytes, int64(1)});
}

ir::VariableSet assigned_outside(const ir::Stmt& loop) {
  ir::VariableUse use = ir::variable_use(loop);
  std::erase_if(use.assigned, [&](ir::VariableId id) { return use.declared.contains(id); });
  return use.assigned;
}

ir::VariableSet reduced_in(const ir::Block& block) {
  ir::VariableSet reduced;
  ir::walk(block, [&](const ir::Stmt& stmt) {
    if (const auto* loop = stmt.as<ir::Loop>()) {
      for (const ir::Reduction& reduction : loop->reductions) reduced.insert(reduction.variable);
    }
  });
  return reduced;
}

const ir::Reduction* reduction_of(const std::vector<ir::Reduction>& reductions, ir::VariableId variable) {
  const auto found = std::ranges::find(reductions, variable, &ir::Reduction::variable);
  return found == reductions.end() ? nullptr : &*found;
}

}  // namespace acctune::codegen
