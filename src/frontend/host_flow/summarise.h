// The host code of a translation unit, as the summary and the hooks that placement plans need.
#pragma once

#include <filesystem>

#include "frontend/device/functions.h"
#include "frontend/host_flow/hooks.h"
#include "frontend/items.h"

namespace acctune::frontend {

struct HostFlow {
  Hooks hooks;
  std::vector<const FunctionDecl*> with_host_loops;
  std::string prologue;  ///< Goes before the user's text, and after the module's if there is one.
};

/// Adds the host loops that could be offloaded to the module's regions.
HostFlow summarise_host_flow(DeviceFunctions& device, ir::Module& module, const Launches& launches,
                             const std::filesystem::path& include_folder);

}  // namespace acctune::frontend
