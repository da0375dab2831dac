#pragma once

#include "codegen/property/programs.h"
#include "codegen/scheduling.h"

namespace acctune::test {

/// Legal schedules: the default, one from the tuner's space, and others that no sensible search would try.
std::vector<ir::Schedule> random_schedules(const codegen::Situation& situation, Dice& dice, size_t count);

}  // namespace acctune::test
