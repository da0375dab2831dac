// Emits the statements of one procedure, and reads and writes the objects that its source names.
#pragma once

#include "frontend/types.h"
#include "ir/build.h"
#include "ir/module.h"

namespace acctune::frontend {

/// An object, or a result that stands in for one.
struct Place {
  enum class Kind : std::uint8_t {
    Value,     ///< `expr` is its value, and absent for void.
    Variable,  ///< `expr` reads an IR variable, which holds `owner`.
    Memory,    ///< `expr` is its address. Arrays and records are always this.
    Choice,    ///< `expr` chooses the first or the second of `choices`.
  };

  Kind kind = Kind::Value;
  ir::Type type = ir::Type::Void;  ///< Void for an array or a record.
  ir::Expr expr;
  DataPath owner;
  int first_bit = 0;
  int bits = 0;  ///< Of a bit-field; otherwise 0.
  std::vector<Place> choices;

  static Place of(const ir::Expr& value) { return {.type = value ? value->type : ir::Type::Void, .expr = value}; }
  static Place at(const ir::Expr& address, ir::Type type = ir::Type::Void) {
    return {.kind = Kind::Memory, .type = type, .expr = address};
  }
  static Place in(const ir::Expr& variable, const DataPath& owner) {
    return {.kind = Kind::Variable, .type = variable->type, .expr = variable, .owner = owner};
  }
  static Place either(const ir::Expr& condition, const Place& first, const Place& second) {
    return {.kind = Kind::Choice, .type = first.type, .expr = condition, .choices = {first, second}};
  }
};

/// The scalars that need an address. Only lowering can tell, since it inlines functions that take references. So a
/// procedure is lowered again for as long as this set grows.
using Addressed = std::set<DataPath>;

class Builder {
 public:
  explicit Builder(Addressed& addressed) : addressed_(addressed) {}

  Position position;  ///< Given to the statements that are emitted.

  template <class Kind>
  void emit(Kind node) {
    block_.push_back({std::move(node), position});
  }
  void append(ir::Block block);
  /// What `work` emits, which is left out of the current block.
  ir::Block collect(llvm::function_ref<void()> work);
  ir::Procedure finish(ir::Block prologue = {}) &&;

  /// These give the expression that reads the new variable. `add` emits no Declare.
  ir::Expr add(ir::Variable variable) { return code_.read(code_.add(std::move(variable))); }
  ir::Expr declare(ir::Variable variable);
  ir::Expr storage(ir::Variable variable, const ir::Expr& bytes, int alignment);
  /// The value as it is now, whatever is emitted later.
  ir::Expr snapshot(const ir::Expr& value);
  int new_label() { return labels_++; }

  void assign(const ir::Expr& variable, const ir::Expr& value);
  ir::Expr read(const Place& place) const;
  void write(const Place& place, const ir::Expr& value);
  ir::Expr address(const Place& place);
  /// The address of a new object that holds the value.
  ir::Expr spill(const ir::Expr& value, const std::string& name = {});

  bool is_addressed(const DataPath& path) const { return addressed_.contains(path); }
  /// The place of a scalar whose first value is in `variable`.
  Place adopt(const ir::Expr& variable, const DataPath& owner);

 private:
  Addressed& addressed_;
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
