// Compares the baseline with sequential execution, since every variant is only compared with the baseline.
#pragma once

#include <optional>

#include "codegen/generate.h"
#include "search/problem.h"

namespace acctune::search {

/// The code for as much of a check as `allowed` is likely to pay for, or nullopt if even the least is too slow.
std::optional<codegen::CodeOptions> plan_sequential_check(const Problem& problem, Microseconds allowed);

}  // namespace acctune::search
