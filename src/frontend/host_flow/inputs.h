#pragma once

#include "frontend/host_flow/effects.h"

namespace acctune::frontend {

/// Marks the accesses of a finished step whose addresses can be worked out before it runs, and gives the step the
/// inputs for that. Returns the host's expression for each input.
std::vector<std::string> choose_inputs(const Effects& effects, host::Step& step);

}  // namespace acctune::frontend
