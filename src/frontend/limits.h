// The limits of common/limits.h in a C or C++ source.
#pragma once

#include "frontend/program.h"

namespace acctune::frontend {

/// Neither recurses, and both throw UserError.
void check_nesting_limits(const Program& program, const FunctionDecl* function);
void check_region_limit(const Program& program);

}  // namespace acctune::frontend
