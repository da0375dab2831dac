#include "frontend/fortran/walk.h"

#include <algorithm>

#include "support/text.h"

namespace acctune::frontend::fortran {

void walk(const Expr& expr, const std::function<void(const Expr&)>& visit) {
  visit(expr);
  for (const Expr& operand : expr.operands) walk(operand, visit);
}

void walk(const Stmt& stmt, const std::function<void(const Stmt&)>& visit) {
  visit(stmt);
  walk(stmt.body, visit);
  for (const Branch& branch : stmt.branches) walk(branch.body, visit);
}

void walk(const Block& block, const std::function<void(const Stmt&)>& visit) {
  for (const Stmt& stmt : block) walk(stmt, visit);
}

void for_each_expr(const Stmt& stmt, const std::function<void(const Expr&)>& visit) {
  for (const Expr& expr : stmt.exprs)
    visit(stmt.kind == Stmt::Kind::Associate && expr.symbol != nullptr ? expr.symbol->value : expr);
  for (const Branch& branch : stmt.branches) std::ranges::for_each(branch.tests, visit);
}

int last_line(const Stmt& stmt) {
  return std::max({stmt.line, stmt.end_line, stmt.body.empty() ? 0 : last_line(stmt.body.back())});
}

bool is_loop(const Stmt& stmt) {
  return stmt.kind == Stmt::Kind::Do || stmt.kind == Stmt::Kind::While || stmt.kind == Stmt::Kind::Concurrent;
}

std::vector<const Symbol*> counters_of(const Stmt& stmt) {
  if (stmt.kind == Stmt::Kind::Do) return {stmt.exprs[0].symbol};
  std::vector<const Symbol*> counters;
  if (stmt.kind != Stmt::Kind::Concurrent && stmt.kind != Stmt::Kind::Forall) return counters;
  for (size_t first = 1; first < stmt.exprs.size(); first += 4) counters.push_back(stmt.exprs[first].symbol);
  return counters;
}

bool is_same(const Expr& first, const Expr& second) {
  return first.op == second.op && first.symbol == second.symbol && first.integer == second.integer &&
         first.real == second.real && first.text == second.text &&
         std::ranges::equal(first.operands, second.operands, is_same);
}

std::string name_of(const Unit& unit) {
  // Flang keeps a main program's name in capitals.
  return unit.scope->name.empty() ? "main" : lower_case(unit.scope->name);
}

bool mentions(const Expr& expr, const Symbol* symbol) {
  return expr.symbol == symbol ||
         std::ranges::any_of(expr.operands, [&](const Expr& operand) { return mentions(operand, symbol); });
}

Path path_of(const Expr& expr) {
  if (expr.op == Op::Name) return {expr.symbol};
  if (expr.op != Op::Component || expr[0].rank > 0) return {};
  Path path = path_of(expr[0]);
  if (!path.empty()) path.push_back(expr.symbol);
  return path;
}

const Symbol* root_of(const Expr& expr) {
  switch (expr.op) {
    case Op::Name: return expr.symbol;
    case Op::Component:
    case Op::Subscripted:
    case Op::Substring:
    case Op::RealPart:
    case Op::ImaginaryPart: return root_of(expr[0]);
    default: return nullptr;
  }
}

bool starts_with(const Path& path, const Path& prefix) {
  return prefix.size() <= path.size() && std::equal(prefix.begin(), prefix.end(), path.begin());
}

bool are_nested(const Path& one, const Path& other) {
  const auto [left, right] = std::ranges::mismatch(one, other);
  return left == one.end() || right == other.end();
}

std::string to_string(const Path& path) {
  std::string text;
  for (const Symbol* part : path) {
    if (!part->is_parent_component || part == path.back()) text += (text.empty() ? "" : "%") + part->name;
  }
  return text;
}

const Symbol* find_name(const Scope* scope, const std::string& name) {
  for (; scope != nullptr; scope = scope->parent) {
    if (const auto found = scope->names.find(name); found != scope->names.end()) return found->second;
  }
  return nullptr;
}

const Scope* unit_of(const Scope* scope) {
  while (scope->kind == Scope::Kind::Other && scope->parent != nullptr) scope = scope->parent;
  return scope;
}

bool is_internal(const Symbol& procedure) {
  const Scope::Kind host = unit_of(procedure.owner)->kind;
  return !procedure.is_external && !procedure.is_dummy &&
         (host == Scope::Kind::Procedure || host == Scope::Kind::Program);
}

bool encloses(const Scope* outer, const Scope* inner) {
  while (inner != nullptr && inner != outer) inner = inner->parent;
  return inner != nullptr;
}

}  // namespace acctune::frontend::fortran
