#pragma once

#include "directive/scanner.h"

namespace acctune::directive {

/// Checks the specification's restrictions on how a directive's clauses combine, as far as text can tell.
void validate(const Directive& directive, const Context& context);

}  // namespace acctune::directive
