// Expressions are immutable, shared and free of side effects; a front end turns effects into statements.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "ir/type.h"
#include "support/position.h"

namespace acctune::ir {

/// An index into the variables of the enclosing Procedure.
enum class VariableId : std::uint32_t {};

/// The numbers are stored in embedded IR, so new operations go at the end.
enum class Op : std::uint8_t {
  Constant,  ///< `integer`, or `real` for a real type. A pointer constant is null.
  String,    ///< A pointer to the bytes of `name` and a closing zero.
  Variable,  ///< For a variable declared with storage, the address of that storage.
  Global,    ///< The device address of the module's global `name`. Regions use parameters instead.
  Address,   ///< A base pointer, plus subscripts, plus `integer` bytes. `name` is the member path, for people.
  Load,
  Cast,  ///< C's conversion between any two types.
  Negate,
  Not,
  Complement,
  // Both operands have the type of the result, but for a shift's count. Signed overflow is undefined.
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Min,  ///< For reals, C's fmin.
  Max,
  // Both operands have one type, and the result is Bool.
  Equal,
  NotEqual,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  // Conditions are Bool, and an operand that is not needed is not evaluated.
  And,
  Or,
  Select,
  MakeComplex,
  RealPart,
  ImaginaryPart,
  Math,       ///< The function `name` of ir/math_functions.h.
  OnDevice,   ///< acc_on_device of the operand, an acc_device_t, as Int32.
  Intrinsic,  ///< The prelude's function `name`. Only lowering makes these.
};

struct Node;

class Expr {
 public:
  /// An absent expression, where a field is optional.
  Expr() = default;
  explicit Expr(Node node);

  explicit operator bool() const { return node_ != nullptr; }
  const Node* operator->() const { return node_.get(); }
  const Node& operator*() const { return *node_; }
  const Expr& operator[](size_t operand) const;

  bool is(Op op) const;
  bool is_same_node(const Expr& other) const { return node_ == other.node_; }

 private:
  std::shared_ptr<const Node> node_;
};

struct Node {
  Op op = Op::Constant;
  Type type = Type::Void;
  std::vector<Expr> operands;
  std::int64_t integer = 0;
  double real = 0;
  VariableId variable{};
  std::string name;
  Position position;
};

inline Expr::Expr(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}
inline const Expr& Expr::operator[](size_t operand) const { return node_->operands[operand]; }
inline bool Expr::is(Op op) const { return node_ != nullptr && node_->op == op; }

/// Structural equality, blind to positions.
bool operator==(const Expr& left, const Expr& right);

/// One dimension of an Address, which adds index * stride bytes. All three are integers of any width.
struct Subscript {
  Expr index;   ///< From zero.
  Expr stride;  ///< In bytes.
  Expr extent;  ///< The language promises 0 <= index < extent; absent for pointer arithmetic.
};

/// The subscripts of an Address, outermost first. Its base is operand 0.
std::vector<Subscript> subscripts_of(const Expr& address);

}  // namespace acctune::ir
