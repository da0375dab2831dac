// Flang's objections, as errors for the user.
#pragma once

#include "directive/fortran_source.h"
#include "frontend/fortran/flang/check.h"

namespace acctune::frontend::fortran {

/// The module that the problem says Flang cannot read, or empty.
std::string unread_module(const Problem& problem);

UserError error_of(const Problem& problem, const directive::FortranSource& source, const Options& options);

/// Throws if gfortran will not find some module either.
void require_modules(const std::vector<Problem>& problems, const directive::FortranSource& source,
                     const Options& options);

}  // namespace acctune::frontend::fortran
