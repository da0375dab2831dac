// The source that the host compiler compiles: each directive becomes calls of the runtime, and the statements stay.
#pragma once

#include <filesystem>

#include "frontend/host_flow/summarise.h"

namespace acctune::frontend {

std::string rewrite_host(const DeviceFunctions& device, const ir::Module& module, const Launches& launches,
                         HostFlow flow, const std::filesystem::path& include_folder);

}  // namespace acctune::frontend
