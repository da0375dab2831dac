#include "analysis/guard.h"

namespace acctune::analysis {

GuardPointer unknown_guard() { return std::make_shared<Guard>(); }

GuardPointer at_most(Polynomial left, Polynomial right, bool is_strict, bool is_unsigned) {
  return std::make_shared<Guard>(Guard{Guard::Kind::AtMost, std::move(left), std::move(right), is_strict, is_unsigned});
}

GuardPointer both(GuardPointer first, GuardPointer second) {
  if (!first || !second) return first ? first : second;
  return std::make_shared<Guard>(
      Guard{.kind = Guard::Kind::Both, .first = std::move(first), .second = std::move(second)});
}

GuardPointer either(GuardPointer first, GuardPointer second) {
  if (!first && !second) return nullptr;
  return std::make_shared<Guard>(Guard{.kind = Guard::Kind::Either,
                                       .first = first ? std::move(first) : unknown_guard(),
                                       .second = second ? std::move(second) : unknown_guard()});
}

}  // namespace acctune::analysis
