// The host summaries that the program's translation units have registered.
#pragma once

#include <string>
#include <vector>

#include "acctune/hooks.h"

namespace acctune::runtime {

void register_flow(acctune_flow& flow);
/// When its library is unloaded.
void forget_flow(acctune_flow& flow);

/// In the order of their keys, which is the same however the program was linked. Those of a later release's format are
/// left out, and so count as code that cannot be seen.
std::vector<acctune_flow*> registered_flows();

/// analysis::placement_key of those.
std::string program_key();

}  // namespace acctune::runtime
