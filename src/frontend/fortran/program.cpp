#include "frontend/fortran/program.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "frontend/common/diagnostics.h"
#include "frontend/fortran/layout.h"
#include "frontend/fortran/nesting.h"
#include "frontend/fortran/problems.h"
#include "support/text.h"

namespace acctune::frontend::fortran {

using directive::Kind;

std::string normalised(std::string_view text) {
  std::string made;
  for (const char letter : text) {
    if (std::isspace(static_cast<unsigned char>(letter)) == 0)
      made += static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return made;
}

const Construct* Construct::region() const {
  if (directive::is_compute(kind())) return this;
  return parent != nullptr ? parent->region() : nullptr;
}

Program::Program(const directive::FortranSource& source, const Options& options, Directives directives, Checked checked,
                 std::vector<Diagnostic>& warnings)
    : source_(source),
      options_(options),
      directives_(std::move(directives)),
      checked_(std::move(checked)),
      warnings_(warnings) {
  read_module_notes();
  for (const auto& [line, written] : directives_) {
    if (written.kind == Kind::Declare) add_declare(line);
    if (written.kind == Kind::Routine) add_routine(line);
  }
  for (Unit& unit : checked_.tree->units) Nesting(*this, unit).nest(unit.body, declare_around(unit.scope));
  std::map<const Construct*, const Stmt*> statements;
  for (const Unit& unit : tree().units) walk(unit.body, [&](const Stmt& stmt) { statements[stmt.construct] = &stmt; });
  for (Construct& construct : constructs_) construct.stmt = statements[&construct];
}

const Scope* Program::scope_at(int line) const {
  const Scope* innermost = nullptr;
  for (const Scope& scope : tree().scopes) {
    const bool holds = scope.first_line > 0 && line < scope.last_line && (line > scope.first_line);
    if (holds && (innermost == nullptr || encloses(innermost, &scope))) innermost = &scope;
  }
  return innermost;
}

Construct& Program::add_construct(int line, const Scope* scope, const Unit* unit, const Construct* parent) {
  Construct& construct = constructs_.emplace_back(
      Construct{.line = line, .directive = directives_.at(line), .scope = scope, .unit = unit, .parent = parent});
  for (const directive::Clause& clause : construct.directive.clauses)
    for (const directive::Variable& variable : clause.variables) add_items(construct, clause, variable);
  return construct;
}

std::string Program::linker_name(const Symbol& symbol) const { return fortran::linker_name(symbol, options_); }

const Unit* Program::definition_of(const Symbol& procedure) const {
  for (const Unit& unit : tree().units)
    if (unit.scope->symbol == &procedure) return &unit;
  return procedure.is_dummy || procedure.is_pointer || procedure.value ? nullptr
                                                                       : definition_of(linker_name(procedure));
}

const Unit* Program::definition_of(const std::string& name) const {
  for (const Unit& unit : tree().units)
    if (unit.scope->symbol != nullptr && !is_internal(*unit.scope->symbol) && linker_name(*unit.scope->symbol) == name)
      return &unit;
  return nullptr;
}

int Program::label_at(int line) const {
  return line == 0 || statement(line).label.empty() ? 0 : std::stoi(statement(line).label);
}

bool Program::spells(int line, const std::string& name) const {
  if (line == 0) return false;
  const std::string& written = statement(line).text;
  // Blanks mean nothing in fixed form, so a keyword may run into a name.
  if (source_.layout.form == directive::SourceForm::Fixed) return normalised(written).find(name) != std::string::npos;
  for (auto word = written.begin(); word != written.end();) {
    const auto end = std::find_if_not(word, written.end(), is_name_letter);
    if (end - word == std::ssize(name) && normalised({word, end}) == name) return true;
    word = std::find_if(end, written.end(), is_name_letter);
  }
  return false;
}

Position Program::position(int line, size_t offset) const {
  return line > 0 ? statement(line).position(offset) : Position{FileName(source_.files.at(0))};
}

ir::DirectiveSite Program::site_of(const Construct& construct) const {
  return {.position = statement(construct.line).begin,
          .combined = directive::is_compute(construct.kind()) && directive::is_loop(construct.kind()),
          .editable = true};
}

ir::DirectiveSite Program::site_before(int line) const {
  const Position& before = statement(std::max(line - 1, 1)).end;
  const Position& begin = statement(line).begin;
  return {.editable = statement(line).label.empty() && (before.file != begin.file || before.line != begin.line)};
}

void Program::fail(int line, std::string message, std::string advice) const {
  throw UserError(position(line), std::move(message), std::move(advice));
}

void Program::warn(int line, std::string message, std::string advice) const {
  warn({Severity::Warning, position(line), std::move(message), std::move(advice)});
}

void Program::warn(Diagnostic warning) const { add_once(warnings_, std::move(warning)); }

void Program::require_understood(int line) const {
  const auto found = std::ranges::find(checked_.problems, line, &Problem::line);
  if (line == 0 || found == checked_.problems.end()) return;
  // What a module would have declared is the likely cause.
  const auto cause =
      std::ranges::find_if(checked_.problems, [](const Problem& problem) { return !unread_module(problem).empty(); });
  throw error_of(cause != checked_.problems.end() ? *cause : *found, source_, options_);
}

void Program::require_understood(const Symbol& symbol, int used_at) const {
  if (checked_.problems.empty()) return;
  if (symbol.role != Role::Procedure || symbol.is_faulty) require_understood(symbol.line);
  for (const Problem& problem : checked_.problems) {
    // A module that Flang could not read may declare the name, with another type than the implicit one.
    const bool may_be_declared = symbol.is_implicitly_typed && !symbol.is_dummy && !unread_module(problem).empty();
    if (may_be_declared && encloses(scope_at(problem.line), symbol.owner)) throw error_of(problem, source_, options_);
  }
  if (symbol.is_faulty) fail(used_at, fmt::format("the declaration of '{}' is wrong", symbol.name));
  if (symbol.type.record == nullptr || symbol.is_indirect()) return;
  for (const Symbol* component : symbol.type.record->components) require_understood(*component, used_at);
}

}  // namespace acctune::frontend::fortran
