#pragma once

#include "search/strategy/strategy.h"

namespace acctune::search {

/// Proposes the candidate with the greatest expected improvement under a Gaussian process on log time, whose prior
/// mean is the cost model's prediction.
std::unique_ptr<Strategy> make_guided_strategy(std::span<const Candidate> pool, std::uint64_t seed);

}  // namespace acctune::search
