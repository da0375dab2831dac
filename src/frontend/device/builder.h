// Reads and writes the objects that a procedure's source names.
#pragma once

#include "frontend/common/code_builder.h"
#include "frontend/types.h"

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

class Builder : public CodeBuilder {
 public:
  explicit Builder(Addressed& addressed) : addressed_(addressed) {}

  ir::Expr read(const Place& place) const;
  void write(const Place& place, const ir::Expr& value);
  ir::Expr address(const Place& place);

  bool is_addressed(const DataPath& path) const { return addressed_.contains(path); }
  /// The place of a scalar whose first value is in `variable`.
  Place adopt(const ir::Expr& variable, const DataPath& owner);

 private:
  Addressed& addressed_;
};

}  // namespace acctune::frontend
