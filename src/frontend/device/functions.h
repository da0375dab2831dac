// The functions and globals that device code reaches.
#pragma once

#include <memory>

#include "frontend/variable_uses.h"
#include "ir/module.h"

namespace clang {
class MangleContext;
}

namespace acctune::frontend {

struct Global {
  const VarDecl* variable = nullptr;
  std::string symbol;
  bool is_written = false;
};

class DeviceFunctions {
 public:
  explicit DeviceFunctions(const Program& program);
  ~DeviceFunctions();

  const Program& program() const { return program_; }
  const VariableUses& uses(const FunctionDecl* function);

  /// The symbol to call. If the function's body is visible, it is lowered now.
  std::string require(const FunctionDecl* function);
  /// The symbol of a global that `user` names.
  std::string require(const VarDecl* variable, const FunctionDecl* user);
  /// Null unless a device function names the variable.
  const Global* global(const VarDecl* variable) const;

  std::vector<ir::Function> functions;
  std::vector<Global> globals;
  /// Those that the host makes and a device reads, so that both must lay them out alike.
  std::set<const CXXRecordDecl*> closures;
  /// The pointer and std::vector members that device code reads from memory.
  std::set<const FieldDecl*> followed;
  /// The members that device code may assign by way of a pointer or a reference to their record.
  std::set<const FieldDecl*> changed;

 private:
  std::string symbol_of(const NamedDecl* declaration) const;

  const Program& program_;
  std::unique_ptr<MangleContext> mangler_;
  std::set<const FunctionDecl*> lowered_;
  std::map<const FunctionDecl*, VariableUses> uses_;
};

}  // namespace acctune::frontend
