#pragma once

#include <compare>

#include "codegen/arguments.h"
#include "codegen/kernel.h"
#include "ir/shape.h"

namespace acctune::codegen {

/// What the guards found to hold at one launch. With all false, the general variant runs, which is always right.
struct Facts {
  bool no_overlap = false;    ///< What is written through one parameter is reached through no other.
  bool rows_apart = false;    ///< In subscripts like i * n + j, the inner part stays within one row.
  bool fits_32_bits = false;  ///< Iteration counts and element indices do.

  auto operator<=>(const Facts&) const = default;
};

Facts establish_facts(const Kernel& kernel, Arguments arguments);

ir::Shape shape_of(const Kernel& kernel, Arguments arguments);

}  // namespace acctune::codegen
