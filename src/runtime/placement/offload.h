// Runs a host loop as a compute construct that copies just what the loop touches.
#pragma once

#include "runtime/launch/registry.h"
#include "runtime/operation.h"
#include "runtime/placement/addresses.h"

namespace acctune::runtime {

struct LoopSection {
  HostAddress base = 0;
  HostRange range;
  bool is_written = false;
};

/// One for each array. Nothing unless each access is known to stay inside the bytes that are surely touched, since
/// no more than those are known to exist.
std::optional<std::vector<LoopSection>> sections_of(const ir::host::Step& loop, const ir::host::Summary& unit,
                                                    const Addresses& addresses);

/// Returns false, having changed nothing that the program can see, if the loop has to run on the host.
bool offload(Operation& operation, const Region& region, std::span<const LoopSection> sections, const Owners& owners,
             const acctune_argument* given);

}  // namespace acctune::runtime
