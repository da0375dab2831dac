// The procedures and the static data that a file's device code needs.
#pragma once

#include "frontend/fortran/uses.h"
#include "ir/module.h"

namespace acctune::frontend::fortran {

/// A module's variable, a common block, or a table of constants.
struct Global {
  std::string symbol;
  std::string name;
  std::int64_t bytes = 0;
  std::int64_t offset = 0;  ///< In a common block.
  std::string linker_name;  ///< Empty for a table.
  std::string table;
};

class DeviceCode {
 public:
  explicit DeviceCode(const Program& whole) : program(whole), uses(whole) {}

  /// Lowers the procedure, unless that has been done.
  void require(const Unit& procedure);
  /// These give the device address.
  ir::Expr require_variable(const Symbol& variable);
  ir::Expr require_table(std::string bytes);

  const Program& program;
  UseFinder uses;
  std::vector<ir::Function> functions;
  std::vector<Global> globals;

 private:
  ir::Expr require(Global global);

  std::set<const Unit*> lowered_;
};

/// Where a global variable lies, for C code.
Global global_of(const Program& program, const Symbol& variable);

}  // namespace acctune::frontend::fortran
