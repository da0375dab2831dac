#pragma once

#include "search/campaign.h"
#include "search/problem.h"

namespace acctune::search {

/// Checks the problem's baseline, tries schedules for about as long as is allowed, and races the finalists.
/// `profile` is the file that the problem came from. With `earlier`, it goes on from that finding of the same problem.
/// Throws UserError if the launch cannot be replayed at all.
Finding search_kernel(const Campaign& campaign, const Problem& problem, const std::string& profile,
                      Microseconds allowed, const Finding* earlier = nullptr);

}  // namespace acctune::search
