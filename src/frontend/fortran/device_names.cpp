// The variables and procedures that declare and routine directives put on the device, in this file and in its modules.
#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "frontend/fortran/layout.h"
#include "frontend/fortran/program.h"
#include "support/files.h"

namespace acctune::frontend::fortran {
namespace {

using directive::ClauseKind;

constexpr const char* kNotesEnding = ".acctune-data.mod";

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

}  // namespace acctune::frontend::fortran
