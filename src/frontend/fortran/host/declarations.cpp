#include "frontend/fortran/host/declarations.h"

#include <algorithm>

#include <fmt/format.h>

#include "frontend/fortran/layout.h"

namespace acctune::frontend::fortran {
namespace {

/// Programs declare for themselves the functions that another compiler's openacc module lacks.
void drop_redeclarations(const Program& program, Editor& editor) {
  for (const auto& [line, message] : program.problems()) {
    if (line == 0 || message.find("use-associated from module 'openacc") == std::string::npos) continue;
    const std::string name = message.substr(1, message.find('\'', 1) - 1);
    const std::string text = normalised(program.statement(line).text);
    if (text != "integer::" + name && text != "integer" + name) continue;
    program.warn(line, fmt::format("the openacc module declares '{}' already, so this declaration is ignored", name));
    editor.replace(line, "");
  }
}

/// The names that the file calls with no interface.
std::set<std::string> external_names(const Tree& tree) {
  std::set<std::string> called;
  const auto note_calls = [&](const Expr& root) {
    walk(root, [&](const Expr& expr) {
      if (expr.op == Op::Call && !expr.symbol->has_interface) called.insert(expr.symbol->name);
    });
  };
  for (const Unit& unit : tree.units) {
    walk(unit.body, [&](const Stmt& stmt) {
      for_each_expr(stmt, note_calls);
      std::ranges::for_each(stmt.reads, note_calls);
    });
  }
  return called;
}

/// Whether the declarations, which end before the line `end`, give the function a type and no more.
bool has_only_type(const Program& program, const Symbol& function, int end) {
  if (function.role != Role::Procedure || function.has_interface || function.line >= end) return false;
  for (int line = std::max(function.owner->first_line, 1); line < end; ++line) {
    if (program.spells(line, function.name) && (program.spells(line, "external") || program.spells(line, "procedure")))
      return false;
  }
  return true;
}

/// Whether Flang took the name for a variable's with good reason. It may also be one that only gfortran knows, from a
/// module or as an intrinsic, but then it is not defined.
bool is_defined(const Unit& unit, const Symbol* variable) {
  bool found = false;
  const auto note = [&](const Expr& expr) { found = found || root_of(expr) == variable; };
  walk(unit.body, [&](const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Assign || stmt.kind == Stmt::Kind::Do) note(stmt.exprs[0]);
    std::ranges::for_each(stmt.defines, note);
  });
  return found;
}

Lines implicit_declarations(const Program& program, const Unit& unit, int end, const std::set<std::string>& called) {
  Lines lines;
  for (const auto& [name, symbol] : unit.scope->names) {
    if (symbol->owner != unit.scope) continue;
    if (called.contains(name) && has_only_type(program, *symbol, end)) lines.push_back("external " + name);
    if (symbol->role != Role::Variable || !symbol->is_implicitly_typed || symbol->line < end) continue;
    if (!program.problems().empty() && !is_defined(unit, symbol)) continue;
    const bool is_string = symbol->type.category == Category::Character;
    lines.push_back(fmt::format(
        "{} :: {}",
        is_string ? fmt::format("character({})", element_bytes(*symbol).value_or(1)) : to_string(symbol->type), name));
  }
  return lines;
}

}  // namespace

void complete_declarations(const Program& program, Editor& editor) {
  drop_redeclarations(program, editor);
  if (!editor.has_edits()) return;
  const std::set<std::string> called = external_names(program.tree());
  for (const Unit& unit : program.tree().units) {
    const auto first = std::ranges::find_if(unit.body, [](const Stmt& stmt) { return stmt.line > 0; });
    const int end = first != unit.body.end() ? first->line : unit.body_end;
    Lines lines = implicit_declarations(program, unit, end, called);
    walk(unit.body, [&](const Stmt& stmt) {
      if (stmt.kind != Stmt::Kind::Continue || stmt.line == 0 || unit_of(stmt.scope) != stmt.scope) return;
      if (!normalised(editor.text(stmt.line)).starts_with("data")) return;
      lines.push_back(editor.text(stmt.line));
      editor.replace(stmt.line, "continue");
    });
    editor.insert_after(end - 1, lines);
  }
}

}  // namespace acctune::frontend::fortran
