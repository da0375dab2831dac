// Fortran with OpenACC directives, to device IR and host sources that call the runtime.
#pragma once

#include "directive/fortran_source.h"
#include "frontend/common/fortran_exchange.h"

namespace acctune::frontend::fortran {

/// Also writes the files for the modules that the source defines. Throws UserError, with file, line and cause, if the
/// source is wrong, uses what a device cannot do, or makes Flang fail.
Translation translate(const directive::FortranSource& source, const Options& options);

}  // namespace acctune::frontend::fortran
