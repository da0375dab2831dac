#pragma once

#include <optional>

#include "directive/scanner.h"
#include "directive/vocabulary.h"

namespace acctune::directive {

/// Fills in `clause`, whose kind and text are set, from what its parentheses hold, if it has any.
void parse_contents(Clause& clause, Form form, const std::optional<Text>& contents, const Context& context);

}  // namespace acctune::directive
