// The limits of common/limits.h in a Fortran source.
#pragma once

#include "frontend/fortran/shadow.h"

namespace acctune::frontend::fortran {

/// The error for the first statement that Flang must not be given.
std::optional<UserError> find_too_deep(const directive::FortranSource& source);

/// Both throw UserError.
void check_region_limit(const directive::FortranSource& source, const Directives& directives);
void check_loop_limit(const directive::FortranSource& source, const Tree& tree);

}  // namespace acctune::frontend::fortran
