#pragma once

#include <optional>
#include <vector>

#include "codegen/kernel.h"

namespace acctune::runtime {

/// For each parameter, where the kernel reads memory that it cannot have written first: anywhere if it never writes
/// through the parameter, or else an element that it reads and then updates, as in c[i] += x.
std::vector<std::optional<Position>> first_reads(const codegen::Kernel& kernel);

}  // namespace acctune::runtime
