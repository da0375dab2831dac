#pragma once

#include "ir/module.h"

namespace acctune::ir {

/// Throws InternalError unless the module keeps the rules of stmt.h: variables in scope and declared once,
/// matching types, jumps with targets.
void verify(const Module& module);
void verify(const Region& region);

}  // namespace acctune::ir
