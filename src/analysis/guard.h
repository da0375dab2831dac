// The tests of integers under which an access happens.
#pragma once

#include <memory>
#include <vector>

#include "analysis/polynomial.h"

namespace acctune::analysis {

struct Guard;
/// Null always holds. So does a test of loaded values, which says nothing of which subscripts are in range.
using GuardPointer = std::shared_ptr<const Guard>;

struct Guard {
  enum class Kind : std::uint8_t { AtMost, Both, Either, Unknown };

  Kind kind = Kind::Unknown;
  Polynomial left;  ///< Of AtMost.
  Polynomial right;
  bool is_strict = false;
  bool is_unsigned = false;
  GuardPointer first;  ///< Of Both and Either.
  GuardPointer second;
};

GuardPointer unknown_guard();
GuardPointer at_most(Polynomial left, Polynomial right, bool is_strict, bool is_unsigned);
GuardPointer both(GuardPointer first, GuardPointer second);
GuardPointer either(GuardPointer first, GuardPointer second);

}  // namespace acctune::analysis
