// Errors and warnings about present data.
#pragma once

#include "runtime/operation.h"

namespace acctune::runtime {

/// Throws "not present" or "partly present", with the entries nearest to the range.
[[noreturn]] void fail_not_present(Operation& operation, const Item& item, const HostRange& range,
                                   std::string advice = {});

/// Throws the error again, naming the item and the largest entries.
/// Fails if a Fortran section leaves the bounds of its array.
void check_sections(const Operation& operation, std::span<const Item> items);

[[noreturn]] void fail_out_of_memory(Operation& operation, const Item& item, const OutOfMemory& error);

/// Warns if the item is about to be copied back though nothing has written to its device copy.
void warn_if_undefined(const Operation& operation, const Item& item, const Entry& entry);

/// Call when the item, which asks for a copy out, has given up its reference.
void warn_if_held_by_overlap(const Operation& operation, const Item& item, const Entry& entry);

}  // namespace acctune::runtime
