// Turns Ctrl-C, SIGTERM and SIGHUP into an exception, so that finished trials are saved and captures are removed.
#pragma once

#include <atomic>

#include "support/error.h"

namespace acctune::search {

/// Not a UserError, which callers may take for the failure of one step.
class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted; the finished trials are kept, and the next run goes on from them") {}
};

/// A second signal ends the process at once.
void catch_interruptions();

void throw_if_interrupted();

/// Ends the process by the signal that was caught, if one was. Make and shells stop only for that.
void die_if_interrupted();

/// For Command::abandon.
const std::atomic<bool>& interruption_flag();

}  // namespace acctune::search
