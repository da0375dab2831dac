// What a Fortran source's host code does with memory, and the hooks through which a placement plan steers it.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "frontend/fortran/device/region.h"
#include "frontend/fortran/host/companion.h"

namespace acctune::frontend::fortran {

struct HostFlow {
  std::map<int, Lines> after;  ///< By line: the hooks that must follow all other edits there.
  std::string companion;       ///< C, which needs ACCTUNE_THIS_MODULE: the address of the module, or null.
};

/// Makes the edits that must precede those for the directives, and adds host loops to the module. Gives nothing if the
/// source does what no summary can show, so that it counts as code that cannot be seen into.
std::optional<HostFlow> summarise_host_flow(DeviceCode& device, const std::map<const Construct*, Launches>& launches,
                                            ir::Module& module, Editor& editor, Companion& companion);

}  // namespace acctune::frontend::fortran
