#pragma once

#include "cli/compiler_arguments.h"

namespace acctune::cli {

/// What `acctune cc` and `acctune c++` do. Throws UserError if a step fails.
void compile(CompilerArguments arguments);

}  // namespace acctune::cli
