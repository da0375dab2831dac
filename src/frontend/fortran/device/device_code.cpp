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
