// The limits of common/limits.h in a Fortran source.
#pragma once

#include "frontend/fortran/shadow.h"

namespace acctune::frontend::fortran {

/// The first statement that Flang must not be given, or null.
const directive::FortranStatement* find_too_deep(const directive::FortranSource& source);

/// Both throw UserError.
void check_region_limit(const directive::FortranSource& source, const Directives& directives);
void check_loop_limit(const directive::FortranSource& source, const Tree& tree);

}  // namespace acctune::frontend::fortran
