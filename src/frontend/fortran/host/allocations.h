// `declare create` of an allocatable or a pointer: its data is on the device for as long as it is allocated.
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
/// For the end of a procedure, which deallocates its own allocatables.
Lines release_allocations(const Program& program, const Construct& declare, Companion& companion);

}  // namespace acctune::frontend::fortran
