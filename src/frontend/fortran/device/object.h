// What a name or an expression stands for in device code.
#pragma once

#include <functional>

#include "frontend/common/code_builder.h"
#include "frontend/fortran/tree.h"

namespace acctune::frontend::fortran {

/// All are Int64.
struct Dimension {
  ir::Expr lower;
  ir::Expr extent;  ///< Not negative. Absent for the last dimension of an assumed-size array.
  ir::Expr stride;  ///< In bytes; absent unless the array is in memory.
  ir::Expr most;    ///< Of a section: the extent of the array that it is taken from.
};

/// One for each dimension, from zero.
using Indices = std::vector<ir::Expr>;

struct Object {
  enum class Kind : std::uint8_t {
    Value,     ///< `expr` is the value of a scalar, which is Bool if it is logical. An array has only `at`.
    Variable,  ///< `expr` reads an IR variable.
    Memory,    ///< `expr` is the address of the first element. Strings and records are always this.
  };

  Kind kind = Kind::Value;
  Type type;
  ir::Expr expr;
  std::vector<Dimension> dimensions;
  /// Gives an element, and may emit statements. Without it, elements follow from the strides.
  std::function<Object(const Indices&)> at;
  ir::Expr length;             ///< Of a string, as Int64.
  ir::Expr descriptor;         ///< The address of a pointer's or an allocatable's own storage, if the device has it.
  ir::Expr is_there;           ///< Whether it is present, allocated or associated, if its address does not tell.
  bool is_open_ended = false;  ///< As its symbol is.

  int rank() const { return static_cast<int>(dimensions.size()); }
  std::vector<ir::Expr> extents() const;
  /// The extent that subscripts of the dimension stay within; absent if there is none to trust.
  ir::Expr limit(size_t dimension) const;
  /// A scalar is its own element.
  Object element(const Indices& indices) const;
  /// The subscripts are as the program writes them.
  Object subscripted(const Indices& subscripts) const;
  ir::Expr element_bytes() const;
  ir::Expr count() const;
  /// Bool, and a constant if the strides show it.
  ir::Expr is_contiguous() const;

  static Object of(const Type& type, const ir::Expr& value) { return {.type = type, .expr = value}; }
  static Object in_memory(const Type& type, const ir::Expr& address) { return {Kind::Memory, type, address}; }
  static Object computed(const Type& type, const std::vector<ir::Expr>& extents,
                         std::function<Object(const Indices&)> element);
  /// The data that a descriptor in gfortran's layout leads to.
  static Object described(const Symbol& symbol, const ir::Expr& descriptor);
};

/// Gives the object the strides of contiguous storage.
void pack(Object& object);

constexpr Type kIndex{Category::Integer, 8};
constexpr Type kLogical{Category::Logical, 4};

/// The type of a value: that of its storage, but Bool if it is logical.
ir::Type value_type(const Type& type);
ir::Expr truth(bool value);
ir::Expr at_least_zero(const ir::Expr& value);
/// How many values lie from `first` to `last` in steps of `step`; zero or negative if none.
ir::Expr steps_between(const ir::Expr& first, const ir::Expr& last, const ir::Expr& step);

}  // namespace acctune::frontend::fortran
