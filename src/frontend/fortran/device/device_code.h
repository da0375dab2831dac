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
  ir::Expr require_size(const ModuleSize& size);
  /// Storage is set aside at the launch, so a module's procedure gets these as further arguments, for itself and for
  /// those that it calls.
  std::set<ModuleSize> sizes_of(const std::string& linker_name);

  const Program& program;
  UseFinder uses;
  std::vector<ir::Function> functions;
  std::vector<Global> globals;
  std::map<const Symbol*, std::set<ModuleSize>> sizes_of_routines;

 private:
  ir::Expr require(Global global);
  void add_sizes(const Unit& procedure, std::set<const Unit*>& seen, std::set<ModuleSize>& sizes) const;

  std::set<const Unit*> lowered_;
};

/// The modules' integers in the bounds of a variable.
std::vector<const Symbol*> module_sizes_of(const Symbol& variable);
/// Where a global variable lies, for C code.
Global global_of(const Program& program, const Symbol& variable);

}  // namespace acctune::frontend::fortran
