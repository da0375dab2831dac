#include "frontend/fortran/program.h"

#include <algorithm>
#include <sstream>
#include <utility>

#include <fmt/format.h>

#include "directive/print.h"
#include "frontend/common/diagnostics.h"
#include "frontend/fortran/layout.h"
#include "frontend/fortran/nesting.h"
#include "frontend/fortran/problems.h"
#include "support/files.h"

namespace acctune::frontend::fortran {
namespace {

using directive::ClauseKind;
using directive::Kind;

constexpr const char* kNotesEnding = ".acctune-data.mod";

/// The way to a component, through the parent components that it is inherited by. Empty if there is none.
Path find_component(const Record* record, const std::string& name) {
  if (record == nullptr) return {};
  const auto own = std::ranges::find(record->components, name, &Symbol::name);
  if (own != record->components.end()) return {*own};
  if (record->components.empty() || !record->components[0]->is_parent_component) return {};
  Path path = find_component(record->components[0]->type.record, name);
  if (!path.empty()) path.insert(path.begin(), record->components[0]);
  return path;
}

/// Where the part that begins at `first` ends.
size_t end_of_part(const std::string& text, size_t first) {
  int depth = 0;
  for (; first < text.size() && (depth > 0 || text[first] != '%'); ++first) {
    if (text[first] == '(') ++depth;
    if (text[first] == ')') --depth;
  }
  return first;
}

std::string declared_name(const Program& program, const Symbol& variable) {
  if (variable.common_block == nullptr) return program.linker_name(variable);
  return fmt::format("{}+{}", program.linker_name(*variable.common_block), variable.common_offset);
}

const Scope* module_of(const Scope* scope) {
  while (scope != nullptr && scope->kind != Scope::Kind::Module) scope = scope->parent;
  return scope;
}

}  // namespace

bool follows_allocation(ClauseKind clause) {
  return clause == ClauseKind::Create || clause == ClauseKind::DeviceResident || clause == ClauseKind::Copyin;
}

bool is_name_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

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

void Program::add_items(Construct& construct, const directive::Clause& clause, const directive::Variable& variable) {
  Item item{&construct, &clause, &variable, parse_designator(construct, variable)};
  const Symbol& symbol = item.symbol();
  const Position where = position(construct.line, variable.whole.offset);
  if (variable.root.text.starts_with('/')) {
    for (const Symbol* member : symbol.dummies) {
      const directive::Text name{designate({member}, construct.scope, construct.line)[0].text, variable.whole.offset};
      add_items(construct, clause, common_members_.emplace_back(directive::Variable{name, name, name}));
    }
    return;
  }
  // A region has its own copy of every named constant.
  if (item.designator[0].symbol->role == Role::Constant) return;
  if (symbol.role != Role::Variable && symbol.role != Role::Association)
    throw UserError(where, fmt::format("'{}' is not a variable", variable.whole.text));
  if (symbol.shape == Shape::AssumedRank)
    throw UserError(where, fmt::format("'{}' has an assumed rank, which a directive cannot name", variable.whole.text));
  if (!item.is_whole() && std::cmp_not_equal(variable.subscripts.size(), symbol.rank())) {
    throw UserError(where, fmt::format("'{}' has {} subscripts, but the rank of '{}' is {}", variable.whole.text,
                                       variable.subscripts.size(), symbol.name, symbol.rank()));
  }
  const auto is_scalar = [](const Part& part) { return part.symbol->rank() == 0; };
  if (std::all_of(item.designator.begin(), item.designator.end() - 1, is_scalar))
    for (const Part& part : item.designator) item.path.push_back(part.symbol);
  construct.items.push_back(std::move(item));
}

Designator Program::parse_designator(const Construct& construct, const directive::Variable& variable) const {
  const std::string text = normalised(variable.base.text);
  const Position where = position(construct.line, variable.whole.offset);
  Designator designator;
  for (size_t first = 0; first < text.size();) {
    const size_t end = end_of_part(text, first);
    const size_t name_end = std::min(text.find('(', first), end);
    const std::string name = text.substr(first, name_end - first);
    Path found;
    if (designator.empty()) {
      if (const Symbol* root = find_name(construct.scope, name)) found = {root};
    } else {
      const Part& holder = designator.back();
      if (holder.symbol->rank() > 0 && holder.element == holder.text)
        throw UserError(where, "a component of a whole array cannot be named",
                        "name the array, or the component of one element");
      found = find_component(holder.symbol->type.record, name);
    }
    if (found.empty()) {
      for (const Problem& problem : checked_.problems)
        if (!unread_module(problem).empty()) throw error_of(problem, source_, options_);
      throw UserError(where, designator.empty()
                                 ? fmt::format("'{}' is not declared", name)
                                 : fmt::format("'{}' has no component '{}'", designator.back().text, name));
    }
    for (const Symbol* parent : std::span(found).first(found.size() - 1))
      designator.push_back({parent, designator.back().element, designator.back().element});
    require_understood(*found.back(), construct.line);
    designator.push_back({found.back(), text.substr(0, name_end), text.substr(0, end)});
    first = end + 1;
  }
  return designator;
}

const Construct* Program::declare_around(const Scope* scope) const {
  for (; scope != nullptr; scope = scope->parent)
    if (const auto found = last_declare_.find(scope); found != last_declare_.end()) return found->second;
  return nullptr;
}

void Program::add_declare(int line) {
  const Scope* scope = scope_at(line);
  if (scope == nullptr || scope->kind == Scope::Kind::Other)
    fail(line, "'declare' must stand among the declarations of a module, a procedure or a main program");
  const auto found = std::ranges::find(tree().units, scope, &Unit::scope);
  const Unit* unit = found != tree().units.end() ? &*found : nullptr;
  if (unit == nullptr && scope->kind != Scope::Kind::Module) return;  // An interface body only repeats it.
  const Construct& construct = add_construct(line, scope, unit, declare_around(scope));
  if (unit != nullptr) last_declare_[scope] = &construct;
  for (const Item& item : construct.items) {
    const Symbol& variable = *item.designator[0].symbol;
    if (unit != nullptr && (variable.common_block == nullptr || item.kind() == ClauseKind::Present)) continue;
    if (item.designator.size() > 1) fail(line, "'declare' takes whole variables in a module or a common block");
    const bool follows = fortran::follows_allocation(item.kind());
    declared_[declared_name(*this, variable)] = follows;
    if (unit == nullptr)
      module_notes_[scope->name] +=
          fmt::format("declare {} {}\n", declared_name(*this, variable), follows ? "create" : "link");
  }
}

std::string Program::bound_name(const directive::Text& name, const Scope* scope) const {
  const bool is_quoted = name.text.starts_with('"') || name.text.starts_with('\'');
  const std::string given = is_quoted ? name.text.substr(1, name.text.size() - 2) : name.text;
  const std::string lower = normalised(given);
  const Symbol* known = find_name(scope, lower);
  if (!is_quoted && known != nullptr && known->role == Role::Procedure) return linker_name(*known);
  for (const Unit& unit : tree().units)
    if (unit.scope->symbol != nullptr && unit.scope->name == lower) return linker_name(*unit.scope->symbol);
  return is_quoted ? given : lower + (options_.underscoring ? "_" : "");
}

void Program::add_routine(int line) {
  const directive::Directive& written = directives_.at(line);
  const Scope* scope = scope_at(line);
  std::string name;
  if (written.routine &&
      (scope == nullptr || scope->symbol == nullptr || normalised(written.routine->text) != scope->name)) {
    const Symbol* named = find_name(scope, normalised(written.routine->text));
    // Until it is called, an external function looks like a variable, and a subroutine is not known at all.
    name = named != nullptr && named->role == Role::Procedure ? linker_name(*named)
                                                              : bound_name(*written.routine, nullptr);
  } else if (scope != nullptr && scope->symbol != nullptr) {
    name = linker_name(*scope->symbol);
  } else {
    fail(line, "'routine' without a name must stand among the declarations of a procedure or an interface body");
  }
  const directive::Clause* bind = written.find(ClauseKind::Bind);
  Routine& routine = routines_.try_emplace(name, Routine{name}).first->second;
  routine.directive = &written;
  if (bind != nullptr) routine.target = bound_name(*bind->argument(), scope);
  if (const Scope* module = module_of(scope))
    module_notes_[module->name] += fmt::format("routine {} {}\n", name, routine.target);
}

void Program::read_module_notes() {
  std::vector<std::filesystem::path> folders = options_.module_folders;
  folders.push_back(options_.module_output);
  for (const Scope& scope : tree().scopes) {
    if (scope.kind != Scope::Kind::Module || scope.first_line > 0) continue;
    const auto folder =
        std::ranges::find_if(folders, [&](const auto& each) { return exists(each / (scope.name + kModuleEnding)); });
    if (folder == folders.end() || !exists(*folder / (scope.name + kNotesEnding))) continue;
    std::istringstream notes(read_file(*folder / (scope.name + kNotesEnding)));
    for (std::string word, name, target; notes >> word >> name >> target;) {
      if (word == "declare") declared_[name] = target == "create";
      if (word == "size4" || word == "size8")
        routines_.try_emplace(name, Routine{name}).first->second.sizes.emplace(target, word.back() - '0');
      if (word == "routine") routines_[name].target = target;
    }
  }
}

void Program::write_module_notes(const std::map<const Symbol*, std::set<ModuleSize>>& sizes) const {
  std::map<std::string, std::string> all = module_notes_;
  for (const auto& [procedure, needed] : sizes)
    for (const auto& [name, kind] : needed)
      all[procedure->owner->name] += fmt::format("size{} {} {}\n", kind, linker_name(*procedure), name);
  for (const Scope& scope : tree().scopes) {
    if (scope.kind != Scope::Kind::Module || scope.first_line == 0 || scope.parent->kind == Scope::Kind::Module)
      continue;
    const std::filesystem::path file = options_.module_output / (scope.name + kNotesEnding);
    if (const auto notes = all.find(scope.name); notes != all.end()) {
      write_file(file, notes->second);
    } else {
      std::filesystem::remove(file);
    }
  }
}

std::string Program::linker_name(const Symbol& symbol) const { return fortran::linker_name(symbol, options_); }

bool Program::is_declared(const Symbol& variable) const {
  return is_global(variable) && declared_.contains(declared_name(*this, variable));
}

bool Program::follows_allocation(const Symbol& variable) const {
  return is_declared(variable) && declared_.at(declared_name(*this, variable));
}

const Routine* Program::routine_of(const std::string& linker_name) const {
  const auto found = routines_.find(linker_name);
  return found != routines_.end() ? &found->second : nullptr;
}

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

Designator Program::designate(const Path& path, const Scope* scope, int line) const {
  std::string text = find_name(scope, path[0]->name) == path[0] ? path[0]->name : "";
  for (const Scope* around = scope; around != nullptr && text.empty(); around = around->parent) {
    for (const auto& [name, symbol] : around->names)
      if (symbol == path[0] && find_name(scope, name) == symbol) text = name;
  }
  if (text.empty()) {
    fail(line, fmt::format("this region needs '{}', which cannot be named here", path[0]->name),
         "make it accessible, or rename the variable that hides it");
  }
  Designator designator;
  for (const Symbol* symbol : path) {
    if (!designator.empty() && (!symbol->is_parent_component || symbol == path.back())) text += '%' + symbol->name;
    designator.push_back({symbol, text, text});
  }
  return designator;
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
