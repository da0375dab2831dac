// Traversals of statements and expressions. Each template takes a const or a mutable statement or block.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <type_traits>

#include "ir/stmt.h"

namespace acctune::ir {

using VariableSet = std::set<VariableId>;
using Substitution = std::map<VariableId, Expr>;

/// Visits the expressions that the statement itself evaluates, not those of the blocks it holds.
template <class Statement, class Visit>
void for_each_expr(Statement& stmt, const Visit& visit) {
  const auto each = [&](auto&... exprs) { ((exprs ? visit(exprs) : void()), ...); };
  const auto particular = [&]<class Held>(Held& node) {
    using Kind = std::remove_const_t<Held>;
    if constexpr (std::is_same_v<Kind, Loop>) {
      each(node.start, node.limit, node.step);
      for (auto& reduction : node.reductions) each(reduction.first_byte, reduction.count);
    } else if constexpr (std::is_same_v<Kind, Copy>) {
      each(node.destination, node.source, node.bytes);
    } else if constexpr (std::is_same_v<Kind, Store>) {
      each(node.address, node.value);
    } else if constexpr (std::is_same_v<Kind, Atomic>) {
      each(node.address, node.updated);
    } else if constexpr (std::is_same_v<Kind, Effect>) {
      each(node.call);
    } else if constexpr (std::is_same_v<Kind, Declare>) {
      each(node.bytes);
    } else if constexpr (requires { node.value; }) {
      each(node.value);
    } else if constexpr (requires { node.condition; }) {
      each(node.condition);
    } else if constexpr (requires { node.arguments; }) {
      for (auto& argument : node.arguments) each(argument);
    }
  };
  std::visit(particular, stmt.node);
}

/// Visits the blocks that the statement holds directly.
template <class Statement, class Visit>
void for_each_block(Statement& stmt, const Visit& visit) {
  if (auto* branch = stmt.template as<If>()) {
    visit(branch->then_block);
    visit(branch->else_block);
  } else if (auto* loop = stmt.template as<Loop>()) {
    visit(loop->body);
  } else if (auto* repeat = stmt.template as<While>()) {
    visit(repeat->body);
    visit(repeat->step);
  }
}

/// Visits the statement and then all those inside it.
template <class Statement, class Visit>
  requires std::is_same_v<std::remove_const_t<Statement>, Stmt>
void walk(Statement& stmt, const Visit& visit) {
  visit(stmt);
  for_each_block(stmt, [&](auto& block) {
    for (auto& inner : block) walk(inner, visit);
  });
}

template <class Statements, class Visit>
  requires std::is_same_v<std::remove_const_t<Statements>, Block>
void walk(Statements& block, const Visit& visit) {
  for (auto& stmt : block) walk(stmt, visit);
}

/// Visits the expression and then all those inside it.
void walk(const Expr& expr, const std::function<void(const Expr&)>& visit);

/// Visits every expression node in a statement or block, at any depth.
template <class Code>
void walk_exprs(const Code& code, const std::function<void(const Expr&)>& visit) {
  walk(code, [&](const Stmt& stmt) { for_each_expr(stmt, [&](const Expr& expr) { walk(expr, visit); }); });
}

/// Whether `test` holds for any statement in a statement or block, at any depth.
template <class Code, class Test>
bool any_stmt(const Code& code, const Test& test) {
  bool found = false;
  walk(code, [&](const Stmt& stmt) { found = found || test(stmt); });
  return found;
}

/// Visits every block, innermost first, so that `edit` may add and remove statements.
void edit_blocks(Block& block, const std::function<void(Block&)>& edit);

using Rewriter = std::function<Expr(const Expr&)>;

/// Rebuilds from the leaves up, passing each node through `rewriter`.
Expr rewrite(const Expr& expr, const Rewriter& rewriter);

template <class Code>
void rewrite_exprs(Code& code, const Rewriter& rewriter) {
  walk(code, [&](Stmt& stmt) { for_each_expr(stmt, [&](Expr& expr) { expr = rewrite(expr, rewriter); }); });
}

/// Replaces reads of variables by expressions.
Rewriter substitute(const Substitution& substitution);

/// Replaces variables everywhere in the block: reads, assignments, declarations and clauses.
void rename(Block& block, const std::map<VariableId, VariableId>& names);

size_t count_nodes(const Expr& expr);
bool contains(const Expr& expr, Op op);
bool mentions(const Expr& expr, VariableId variable);
bool mentions_any(const Expr& expr, const VariableSet& variables);
void collect_variables(const Expr& expr, VariableSet& variables);

/// The variable that the statement itself assigns: a counter, a call's result and an atomic's old value too.
std::optional<VariableId> assigned_by(const Stmt& stmt);
/// The variable that the statement itself declares: a counter too.
std::optional<VariableId> declared_by(const Stmt& stmt);

/// What a statement or block does with variables, at any depth. A reduction clause reads its variable.
struct VariableUse {
  VariableSet read;
  VariableSet assigned;
  VariableSet declared;

  bool touches(VariableId variable) const { return read.contains(variable) || assigned.contains(variable); }
};
VariableUse variable_use(const Stmt& stmt);
VariableUse variable_use(const Block& block);

/// Whether control can leave the code other than at its end: by break, continue, return, or goto to a label outside.
bool jumps_out(const Stmt& stmt);
bool jumps_out(const Block& block);
/// Whether control can leave the loop other than by its test.
bool exits_early(const Loop& loop);

}  // namespace acctune::ir
