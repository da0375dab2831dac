#pragma once

#include "search/campaign.h"
#include "search/profiling.h"

namespace acctune::search {

/// Searches the captured groups, the longest first, and removes their captures. `findings` must be the campaign's.
/// A group that gets none has its reason in `left_out`.
void search_all(const Campaign& campaign, const Survey& survey, std::span<const ir::Module> modules,
                const Deadline& deadline, std::vector<Finding>& findings,
                std::map<runtime::GroupId, std::string>& left_out);

}  // namespace acctune::search
