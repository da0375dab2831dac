// A placement as standard directives around the statements of a source.
#pragma once

#include <string>
#include <vector>

#include "support/position.h"

namespace acctune::ir {

/// An item that leaves its directive's `copy` clause for a narrower one.
struct Narrowing {
  std::string item;  ///< As written.
  std::string clause;
  bool is_implied = false;  ///< No clause names it yet.

  bool operator==(const Narrowing&) const = default;
};

struct StatementEdit {
  Position begin;
  Position end;  ///< Just past its last character.
  /// Directives without their sentinel, such as "update self(x[0:n])".
  std::vector<std::string> before;
  std::vector<std::string> after;
  bool needs_braces = false;        ///< It stands alone as the body of another statement.
  std::string clause;               ///< The statement begins with a directive, which gets this clause too.
  std::vector<Narrowing> narrowed;  ///< Of that directive. Each is right alone, and may be left undone.

  bool operator==(const StatementEdit&) const = default;
};

}  // namespace acctune::ir
