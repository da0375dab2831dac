#include "ir/walk.h"

#include <algorithm>
#include <span>

#include "ir/build.h"

namespace acctune::ir {
namespace {

template <class Test>
bool any_expr(const Expr& expr, const Test& test) {
  return test(expr) || std::ranges::any_of(expr->operands, [&](const Expr& inner) { return any_expr(inner, test); });
}

template <class Code>
VariableUse use_in(const Code& code) {
  VariableUse use;
  walk(code, [&](const Stmt& stmt) {
    for_each_expr(stmt, [&](const Expr& expr) { collect_variables(expr, use.read); });
    if (const auto assigned = assigned_by(stmt)) use.assigned.insert(*assigned);
    if (const auto declared = declared_by(stmt)) use.declared.insert(*declared);
    if (const auto* loop = stmt.as<Loop>()) {
      for (const Reduction& reduction : loop->reductions) use.read.insert(reduction.variable);
    }
  });
  return use;
}

/// Finds a break, or with `continues` also a continue, that no loop inside the statements catches.
bool has_loose_jump(std::span<const Stmt> block, bool continues) {
  return std::ranges::any_of(block, [&](const Stmt& stmt) {
    if (const auto* branch = stmt.as<If>()) {
      return has_loose_jump(branch->then_block, continues) || has_loose_jump(branch->else_block, continues);
    }
    return stmt.is<Break>() || (continues && stmt.is<Continue>());
  });
}

template <class Code>
bool has_outward_goto(const Code& code) {
  std::set<int> labels;
  walk(code, [&](const Stmt& stmt) {
    if (const auto* label = stmt.as<Label>()) labels.insert(label->id);
  });
  return any_stmt(code, [&](const Stmt& stmt) {
    return stmt.is<Return>() || (stmt.is<Goto>() && !labels.contains(stmt.as<Goto>()->label));
  });
}

}  // namespace

void walk(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  visit(expr);
  for (const Expr& operand : expr->operands) walk(operand, visit);
}

void edit_blocks(Block& block, const std::function<void(Block&)>& edit) {
  for (Stmt& stmt : block) for_each_block(stmt, [&](Block& inner) { edit_blocks(inner, edit); });
  edit(block);
}

Expr rewrite(const Expr& expr, const Rewriter& rewriter) {
  std::vector<Expr> operands;
  bool changed = false;
  for (const Expr& operand : expr->operands) {
    operands.push_back(rewrite(operand, rewriter));
    changed = changed || !operands.back().is_same_node(operand);
  }
  if (!changed) return rewriter(expr);
  return rewriter(with_operands(expr, std::move(operands)));
}

Rewriter substitute(const Substitution& substitution) {
  return [&substitution](const Expr& expr) {
    const auto found = expr.is(Op::Variable) ? substitution.find(expr->variable) : substitution.end();
    return found == substitution.end() ? expr : found->second;
  };
}

void rename(Block& block, const std::map<VariableId, VariableId>& names) {
  const auto renamed = [&](VariableId id) {
    const auto found = names.find(id);
    return found == names.end() ? id : found->second;
  };
  rewrite_exprs(block, [&](const Expr& expr) {
    return expr.is(Op::Variable) && names.contains(expr->variable) ? variable(renamed(expr->variable), expr->type)
                                                                   : expr;
  });
  walk(block, [&](Stmt& stmt) {
    if (auto* declare = stmt.as<Declare>()) declare->variable = renamed(declare->variable);
    if (auto* assign = stmt.as<Assign>()) assign->variable = renamed(assign->variable);
    if (auto* atomic = stmt.as<Atomic>()) atomic->old = renamed(atomic->old);
    if (auto* call = stmt.as<Call>(); call != nullptr && call->result) call->result = renamed(*call->result);
    if (auto* loop = stmt.as<Loop>()) {
      loop->counter = renamed(loop->counter);
      for (Reduction& reduction : loop->reductions) reduction.variable = renamed(reduction.variable);
      for (VariableId& cached : loop->clauses.cached) cached = renamed(cached);
    }
  });
}

size_t count_nodes(const Expr& expr) {
  size_t count = 0;
  walk(expr, [&](const Expr&) { ++count; });
  return count;
}

bool contains(const Expr& expr, Op op) {
  return any_expr(expr, [&](const Expr& inner) { return inner.is(op); });
}

bool mentions(const Expr& expr, VariableId variable) {
  return any_expr(expr, [&](const Expr& inner) { return inner.is(Op::Variable) && inner->variable == variable; });
}

bool mentions_any(const Expr& expr, const VariableSet& variables) {
  return any_expr(expr,
                  [&](const Expr& inner) { return inner.is(Op::Variable) && variables.contains(inner->variable); });
}

void collect_variables(const Expr& expr, VariableSet& variables) {
  if (expr.is(Op::Variable)) variables.insert(expr->variable);
  for (const Expr& operand : expr->operands) collect_variables(operand, variables);
}

std::optional<VariableId> assigned_by(const Stmt& stmt) {
  if (const auto* assign = stmt.as<Assign>()) return assign->variable;
  if (const auto* loop = stmt.as<Loop>()) return loop->counter;
  if (const auto* atomic = stmt.as<Atomic>()) return atomic->old;
  if (const auto* call = stmt.as<Call>()) return call->result;
  return std::nullopt;
}

std::optional<VariableId> declared_by(const Stmt& stmt) {
  if (const auto* declare = stmt.as<Declare>()) return declare->variable;
  if (const auto* loop = stmt.as<Loop>(); loop != nullptr && loop->declares_counter) return loop->counter;
  return std::nullopt;
}

VariableUse variable_use(const Stmt& stmt) { return use_in(stmt); }
VariableUse variable_use(const Block& block) { return use_in(block); }

bool jumps_out(const Stmt& stmt) { return has_loose_jump({&stmt, 1}, true) || has_outward_goto(stmt); }
bool jumps_out(const Block& block) { return has_loose_jump(block, true) || has_outward_goto(block); }
bool exits_early(const Loop& loop) { return has_loose_jump(loop.body, false) || has_outward_goto(loop.body); }

}  // namespace acctune::ir
