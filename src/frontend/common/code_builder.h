// Emits the statements of one procedure.
#pragma once

#include <functional>

#include "ir/build.h"
#include "ir/module.h"

namespace acctune::frontend {

class CodeBuilder {
 public:
  Position position;  ///< Given to the statements that are emitted.

  template <class Kind>
  void emit(Kind node) {
    block_.push_back({std::move(node), position});
  }
  void append(ir::Block block);
  /// What `work` emits, which is left out of the current block.
  ir::Block collect(const std::function<void()>& work);
  ir::Procedure finish(ir::Block prologue = {}) &&;

  /// These give the expression that reads the new variable. `add` emits no Declare.
  ir::Expr add(ir::Variable variable) { return code_.read(code_.add(std::move(variable))); }
  ir::Expr declare(ir::Variable variable);
  ir::Expr storage(ir::Variable variable, const ir::Expr& bytes, int alignment);
  /// The value as it is now, whatever is emitted later.
  ir::Expr snapshot(const ir::Expr& value);
  /// Computes beforehand the parts of an atomic update that read memory, so that it gives the same value afterwards.
  ir::Expr with_fixed_operands(const ir::Expr& expr, ir::VariableId old);
  int new_label() { return labels_++; }

  void assign(const ir::Expr& variable, const ir::Expr& value);
  /// The address of a new object that holds the value.
  ir::Expr spill(const ir::Expr& value, const std::string& name = {});

 private:
  ir::Procedure code_;
  ir::Block block_;
  int labels_ = 0;
};

inline ir::Expr int64(std::int64_t value) { return ir::constant(ir::Type::Int64, value); }
inline ir::Expr int64(const ir::Expr& value) { return ir::cast(ir::Type::Int64, value); }
inline ir::Expr null_pointer() { return ir::constant(ir::Type::Pointer, 0); }
/// `bytes` further on from `address`.
ir::Expr advance(const ir::Expr& address, const ir::Expr& bytes);

}  // namespace acctune::frontend
