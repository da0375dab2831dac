#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "ir/clauses.h"
#include "ir/expr.h"

namespace acctune::ir {

struct Stmt;
using Block = std::vector<Stmt>;

/// Brings a variable into scope, uninitialised, until the end of the enclosing block. A `private` clause is a
/// fresh variable declared at the top of the body of the innermost loop that the directive reaches.
/// With `bytes` (Int64), it also makes that much storage, and the variable is the constant pointer to it:
/// that is how arrays, records and scalars whose address is taken exist.
struct Declare {
  VariableId variable{};
  Expr bytes;
  int alignment = 8;
};

struct Assign {
  VariableId variable{};
  Expr value;
};

struct Store {
  Expr address;
  Expr value;
};

/// Copies `bytes` (Int64) between places that are the same or apart. With no `source`, fills with zeros.
struct Copy {
  Expr destination;
  Expr source;
  Expr bytes;
  int alignment = 1;
};

struct If {
  Expr condition;
  Block then_block;
  Block else_block;
};

/// for (counter = start; counter COMPARISON limit; counter += step) body
///
/// The counter is an integer that the body does not assign, and `start` has its type. The comparison is made in the
/// type of `limit`. `step` is signed, and negative with Greater and GreaterEqual. As in C, `limit` and `step` are
/// evaluated in each iteration; a loop that changes them is sequential.
struct Loop {
  VariableId counter{};
  bool declares_counter = true;  ///< False: the counter is declared outside and keeps its last value.
  Expr start;
  Op comparison = Op::Less;
  Expr limit;
  Expr step;
  Block body;
  Promise promise = Promise::None;  ///< collapse and tile give it to every loop they reach.
  std::vector<Reduction> reductions;
  LoopClauses clauses;
  DirectiveSite site;
  int id = -1;        ///< The number that schedules call it by. Outlining gives it; it is not stored.
  int unroll = 0;     ///< Set by lowering; 0 leaves it to the compiler.
  bool simd = false;  ///< Set by lowering.
};

/// while (condition) { body; continued: step; }
struct While {
  Expr condition;
  Block body;
  Block step;
};

/// These two refer to the innermost Loop or While.
struct Break {};
struct Continue {};

/// Labels are numbered within a procedure. A `switch` is Ifs and Gotos.
struct Label {
  int id = 0;
};
struct Goto {
  int label = 0;
};

struct Return {
  Expr value;
};

/// Calls a Function by its symbol. Records travel by address: the caller copies an argument and provides the
/// storage of a result.
struct Call {
  std::string callee;
  std::vector<Expr> arguments;
  std::optional<VariableId> result;
};

/// As one step: old = *address; *address = updated. `old` is a declared variable of the type in memory, and
/// `updated` may use it. An atomic read has no `updated`.
struct Atomic {
  Expr address;
  VariableId old{};
  Expr updated;
};

/// printf. The arguments have had C's default promotions.
struct Print {
  std::string format;
  std::vector<Expr> arguments;
};

/// Ends the program with a message, as a failed assertion does.
struct Fail {
  std::string message;
};

/// Evaluates an Op::Intrinsic for its effect. Only lowering makes these.
struct Effect {
  Expr call;
};

struct Stmt {
  /// The order is stored in embedded IR, so new kinds go at the end.
  std::variant<Declare, Assign, Store, Copy, If, Loop, While, Break, Continue, Label, Goto, Return, Call, Atomic, Print,
               Fail, Effect>
      node;
  Position position;

  template <class Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&node);
  }
  template <class Kind>
  Kind* as() {
    return std::get_if<Kind>(&node);
  }
  template <class Kind>
  bool is() const {
    return std::holds_alternative<Kind>(node);
  }
};

/// How often the loop runs, as Int64; zero or negative if it is empty.
Expr trip_count(const Loop& loop);

}  // namespace acctune::ir
