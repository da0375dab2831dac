// Recognises loops whose iterations can be counted.
#pragma once

#include "frontend/types.h"

namespace acctune::frontend {

/// A `for` loop of either kind. A range-based one is seen as the language defines it, over its hidden iterator.
struct ForLoop {
  std::vector<const Stmt*> setup;  ///< Runs before `init`.
  const Stmt* init = nullptr;
  const Stmt* test_variable = nullptr;
  const Expr* test = nullptr;
  const Expr* step = nullptr;
  const Stmt* element = nullptr;  ///< Declares the variable of a range-based loop.
  const Stmt* body = nullptr;
};

/// Looks through attributes and through braces around a single statement.
const Stmt* unwrapped(const Stmt* stmt);

std::optional<ForLoop> as_for_loop(const Stmt* stmt);

/// counter COMPARISON limit, with counter += step or -= step.
struct Counting {
  const Expr* counter = nullptr;
  DataPath path;
  ir::Op comparison = ir::Op::Less;  ///< NotEqual too.
  const Expr* limit = nullptr;
  const Expr* step = nullptr;  ///< Null for ++ and --.
  bool subtracts = false;
};

/// Nothing unless the test and the step have that form, over an integer or a pointer variable.
std::optional<Counting> counting_of(const ForLoop& loop);

/// Whether the loop is written as every OpenACC compiler takes it under a directive: `for (i = a; i < b; i += c)`.
bool is_portable(const ForLoop& loop, const Counting& counting);

}  // namespace acctune::frontend
