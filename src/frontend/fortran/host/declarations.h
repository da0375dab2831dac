#pragma once

#include "frontend/fortran/editor.h"

namespace acctune::frontend::fortran {

/// The rewritten source has the program's statements inside blocks, where gfortran would take a name that nothing
/// declares for the block's own. So each procedure gets the declarations that it leaves implicit.
void complete_declarations(const Program& program, Editor& editor);

}  // namespace acctune::frontend::fortran
