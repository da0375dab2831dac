#pragma once

#include "search/campaign.h"

namespace acctune::search {

/// Schedules that won elsewhere, the likeliest first. They need not be legal here.
struct WarmStarts {
  std::vector<std::string> own;      ///< Of this kernel, at other shapes and on other devices.
  std::vector<std::string> similar;  ///< Of other kernels with as many loops, at about this shape.
};

WarmStarts warm_starts_for(const database::Key& key, const Campaign& campaign);

}  // namespace acctune::search
