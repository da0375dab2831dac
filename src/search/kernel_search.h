#pragma once

#include "search/finding.h"
#include "search/problem.h"
#include "search/workshop.h"

namespace acctune::search {

/// Checks the problem's baseline, tries schedules for about as long as is allowed, and races the finalists.
/// `profile` is the file that the problem came from, and `group` its index there.
/// Throws UserError if the launch cannot be replayed at all.
Finding search_kernel(const Workshop& workshop, const Problem& problem, const std::string& profile, size_t group,
                      Microseconds allowed);

}  // namespace acctune::search
