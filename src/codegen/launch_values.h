#pragma once

#include "analysis/ranges.h"
#include "codegen/arguments.h"
#include "codegen/kernel_analysis.h"

namespace acctune::codegen {

std::int64_t integer_value(const Argument& argument, ir::Type type);

/// The kernel's integer parameters at a launch. With no arguments, none is known. It refers to both.
analysis::LaunchValues launch_values(const Kernel& kernel, Arguments arguments);

/// The bytes that the accesses to `root` may touch, counted from its pointer; nullopt if data decides them.
std::optional<analysis::Interval> accessed_bytes(const analysis::AccessMap& map, const analysis::Ranges& ranges,
                                                 const analysis::Root& root);

}  // namespace acctune::codegen
