#pragma once

#include <span>

#include "runtime/operation.h"

namespace acctune::runtime {

/// Runs a compute construct on the operation's queue, with its data clauses.
void compute(Operation& operation, const Region& region, std::span<const Item> items, const acctune_argument* given);

}  // namespace acctune::runtime
