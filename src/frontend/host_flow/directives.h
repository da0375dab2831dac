#pragma once

#include "frontend/host_flow/effects.h"

namespace acctune::frontend {

/// Adds to the current step what the directive maps, and what the host reads to carry it out.
/// `region` is null unless it is a compute construct.
void summarise_directive(Effects& effects, const Construct& construct, const ir::Region* region);

}  // namespace acctune::frontend
