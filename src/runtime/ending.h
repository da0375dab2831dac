// How a program's run ends.
#pragma once

#include "runtime/caller.h"

namespace acctune::runtime {

/// Prints the exception that is being handled, at the caller's position if it has none, and exits with status 1.
[[noreturn]] void exit_with_error(const Caller& caller);

/// Arranges that queues are drained and the profile is given at exit. Call it once a device has started, so that this
/// comes before the driver's own exit handlers.
void finish_at_exit();

/// No exception may reach the user's program, which may be C.
template <class Work>
auto guarded(const Caller& caller, const Work& work) noexcept {
  try {
    return work();
  } catch (...) {
    exit_with_error(caller);
  }
}

}  // namespace acctune::runtime
