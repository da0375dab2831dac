#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "directive/directive.h"
#include "support/error.h"

namespace acctune::directive {

/// Where an offset into the parsed text lies in the user's source.
using Locator = std::function<Position(size_t offset)>;

/// Parses and validates what follows `#pragma acc` or `!$acc`, with continuation lines joined and comments blanked.
/// Forms that are not standard but that real programs use add to `warnings`. Anything else throws UserError.
Directive parse(std::string_view text, Dialect dialect, const Locator& locate, std::vector<Diagnostic>& warnings);

/// For editing text whose macros are not expanded: the directive's kind and where its clauses lie. What a clause holds
/// is filled in only if it parses, and nothing is validated. Nullopt if some word is no directive or clause.
std::optional<Directive> parse_unexpanded(std::string_view text, Dialect dialect);

}  // namespace acctune::directive
