#include "ir/clauses.h"

#include <array>

namespace acctune::ir {

std::string_view to_string(Reducer reducer) {
  constexpr std::array<std::string_view, 9> kSpellings{"+", "*", "min", "max", "&", "|", "^", "&&", "||"};
  return kSpellings.at(static_cast<size_t>(reducer));
}

}  // namespace acctune::ir
