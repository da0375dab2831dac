#pragma once

#include <vector>

#include "ir/schedule.h"

namespace acctune::search {

/// The schedules with one size doubled or halved, or with a factor of two moved from one size to another.
/// They need not be legal.
std::vector<ir::Schedule> neighbours_of(const ir::Schedule& schedule);

}  // namespace acctune::search
