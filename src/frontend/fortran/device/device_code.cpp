#include "frontend/fortran/device/device_code.h"

#include <algorithm>

#include <fmt/format.h>

#include "frontend/fortran/device/lowering.h"
#include "support/hash.h"

namespace acctune::frontend::fortran {

void DeviceCode::require(const Unit& procedure) {
  if (!lowered_.insert(&procedure).second) return;
  const Symbol& symbol = *procedure.scope->symbol;
  CodeBuilder builder;
  Lowering lowering(*this, builder, uses.of(procedure), nullptr);
  lowering.move_to(procedure.line);
  ir::Function function{.symbol = program.linker_name(symbol), .name = symbol.name, .position = builder.position};
  std::vector<ir::Expr> arguments;
  for (const ir::Variable& parameter : lowering.parameters_of(symbol)) {
    arguments.push_back(builder.add(parameter));
    function.parameters.push_back(arguments.back()->variable);
  }
  for (const ModuleSize& size : sizes_of(function.symbol)) {
    lowering.sizes[size] = builder.add({size.first, storage_type({Category::Integer, size.second})});
    function.parameters.push_back(lowering.sizes[size]->variable);
    if (program.routine_of(symbol) != nullptr) sizes_of_routines[&symbol].insert(size);
  }
  if (const ir::Expr result = lowering.run_procedure(procedure, arguments)) {
    function.result = result->type;
    builder.emit(ir::Return{result});
  }
  function.code = std::move(builder).finish();
  functions.push_back(std::move(function));
}

ir::Expr DeviceCode::require(Global global) {
  const ir::Expr address = ir::global(global.symbol);
  if (std::ranges::find(globals, global.symbol, &Global::symbol) == globals.end()) globals.push_back(std::move(global));
  return address;
}

ir::Expr DeviceCode::require_variable(const Symbol& variable) { return require(global_of(program, variable)); }

ir::Expr DeviceCode::require_size(const ModuleSize& size) {
  return require({.symbol = size.first, .name = size.first, .bytes = size.second, .linker_name = size.first});
}

void DeviceCode::add_sizes(const Unit& procedure, std::set<const Unit*>& seen, std::set<ModuleSize>& sizes) const {
  if (!seen.insert(&procedure).second) return;
  for (const auto& [name, symbol] : procedure.scope->names) {
    if (symbol->owner != procedure.scope || symbol->is_dummy) continue;
    for (const Symbol* size : module_sizes_of(*symbol)) sizes.emplace(program.linker_name(*size), size->type.kind);
  }
  const auto follow = [&](const Expr& call) {
    if (call.op != Op::Call) return;
    if (const Unit* definition = program.definition_of(*call.symbol)) {
      add_sizes(*definition, seen, sizes);
    } else if (const Routine* routine = program.routine_of(*call.symbol)) {
      sizes.insert(routine->sizes.begin(), routine->sizes.end());
    }
  };
  walk(procedure.body, [&](const Stmt& stmt) { for_each_expr(stmt, [&](const Expr& expr) { walk(expr, follow); }); });
}

std::set<ModuleSize> DeviceCode::sizes_of(const std::string& linker_name) {
  const Unit* definition = program.definition_of(linker_name);
  const Routine* routine = program.routine_of(linker_name);
  std::set<ModuleSize> sizes = definition == nullptr && routine != nullptr ? routine->sizes : std::set<ModuleSize>();
  // Only a module has a file in which its users can learn of them.
  const Scope* owner = definition != nullptr ? definition->scope->parent : nullptr;
  std::set<const Unit*> seen;
  if (owner != nullptr && owner->kind == Scope::Kind::Module && owner->parent->kind != Scope::Kind::Module &&
      !definition->scope->symbol->binding_label)
    add_sizes(*definition, seen, sizes);
  return sizes;
}

std::vector<const Symbol*> module_sizes_of(const Symbol& variable) {
  std::vector<const Symbol*> sizes;
  const auto add = [&](const Expr& expr) {
    if (expr.op == Op::Name && expr.rank == 0 && expr.type.category == Category::Integer && expr.type.kind >= 4 &&
        is_global(*expr.symbol) && expr.symbol->common_block == nullptr && !expr.symbol->is_indirect())
      sizes.push_back(expr.symbol);
  };
  for (const auto& [lower, upper] : variable.bounds) {
    walk(lower, add);
    walk(upper, add);
  }
  return sizes;
}

ir::Expr DeviceCode::require_table(std::string bytes) {
  // The contents are in the name, so that they count in a region's hash.
  return require({.symbol = "constants_" + content_hash(bytes).substr(0, 16),
                  .name = "a constant array",
                  .bytes = std::ssize(bytes),
                  .table = std::move(bytes)});
}

Global global_of(const Program& program, const Symbol& variable) {
  const std::string linker_name =
      program.linker_name(variable.common_block != nullptr ? *variable.common_block : variable);
  return {.symbol = variable.common_block != nullptr ? fmt::format("{}{}", linker_name, variable.name) : linker_name,
          .name = variable.name,
          .bytes = storage_bytes(variable),
          .offset = variable.common_offset,
          .linker_name = linker_name};
}

}  // namespace acctune::frontend::fortran
