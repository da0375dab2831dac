#pragma once

#include "frontend/fortran/device/region.h"
#include "frontend/fortran/host/companion.h"

namespace acctune::frontend::fortran {

/// Puts calls of the companion in place of the directives, and around the statements that allocate what `declare`
/// names. A compute construct's statements stay, for when the host runs it.
void rewrite_host(const Program& program, const std::map<const Construct*, Launches>& launches, Editor& editor,
                  Companion& companion);

}  // namespace acctune::frontend::fortran
