// Flang reads a shadow copy of the source, with statement N on line N and a marker in place of each directive.
#pragma once

#include "directive/fortran_source.h"
#include "frontend/fortran/flang/check.h"

namespace acctune::frontend::fortran {

/// By line, as one device sees them.
using Directives = std::map<int, directive::Directive>;

Directives parse_directives(const directive::FortranSource& source, std::vector<Diagnostic>& warnings);

/// The expressions in a directive. Its marker is an `associate` construct with one name for each, so Flang types them.
std::vector<const directive::Text*> operands_of(const directive::Directive& directive);

/// gfortran is the judge of host code, so the module files are written even if Flang objects to some procedure's
/// statements, as it must where they use a module that only gfortran has compiled.
Checked check_shadow(const directive::FortranSource& source, const Directives& directives, const Options& options);

}  // namespace acctune::frontend::fortran
