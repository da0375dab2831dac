#pragma once

#include <compare>
#include <map>
#include <vector>

#include "codegen/arguments.h"
#include "codegen/kernel.h"
#include "ir/shape.h"

namespace acctune::codegen {

/// What the guards found to hold at one launch. With none, the general variant runs, which is always right.
struct Facts {
  bool no_overlap = false;    ///< What is written through one parameter is reached through no other.
  bool fits_32_bits = false;  ///< Iteration counts do.
  std::vector<int> proven;    ///< The loops, in order, that are parallel because their guards passed.

  /// These are set only for a schedule that folds.
  std::map<size_t, std::int64_t> sizes;  ///< By parameter index.
  std::vector<size_t> aligned;           ///< The parameters that are, to 16 bytes.
  std::vector<int> overhangs;            ///< See safe_overhangs().

  auto operator<=>(const Facts&) const = default;
};

/// With no arguments, the facts of a typical launch: every guard passes.
Facts establish_facts(const Kernel& kernel, Arguments arguments);

/// The same facts, with those that hold for few launches but this one.
Facts with_sizes(Facts facts, const Kernel& kernel, Arguments arguments);

/// Whether the iterations of the loop with this id may run in any order and at once.
bool is_parallel(const Kernel& kernel, const Facts& facts, int loop);

ir::Shape shape_of(const Kernel& kernel, Arguments arguments);

}  // namespace acctune::codegen
