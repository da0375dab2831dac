// Device data that follows the life of the host's: that of allocatables under `declare`, and of local variables.
#pragma once

#include "frontend/fortran/host/companion.h"

namespace acctune::frontend::fortran {

/// What goes before and after a statement.
struct Enclosure {
  Lines opening;
  Lines closing;
};

/// One for each such variable that the statement may allocate or deallocate.
std::vector<Enclosure> follow_allocations(const Program& program, const Unit& unit, const Stmt& stmt,
                                          Companion& companion);
/// For the end of a procedure, so that no entry of its own variables stays behind for others to run into.
Lines forget_locals(const Program& program, const Unit& unit, Companion& companion);

}  // namespace acctune::frontend::fortran
