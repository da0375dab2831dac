#pragma once

#include <string>

#include "codegen/lowering/lowering.h"

namespace acctune::codegen {

/// The C++ or CUDA C++ text of a lowered kernel, whose entry is called `entry`.
std::string emit(const LoweredKernel& kernel, const std::string& entry, const Target& target);

/// The definitions in the namespace `acc` that emitted text uses.
std::string prelude(const Target& target, bool with_complex);

}  // namespace acctune::codegen
