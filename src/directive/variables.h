#pragma once

#include <vector>

#include "directive/scanner.h"

namespace acctune::directive {

/// Takes the rest of `list` as variables and array sections, separated by commas.
std::vector<Variable> take_variables(Scanner& list, const Context& context);

}  // namespace acctune::directive
