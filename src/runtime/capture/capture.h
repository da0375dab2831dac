// Takes a copy of what one launch starts from, so that another process can run it again.
#pragma once

#include "runtime/capture/profile.h"

namespace acctune::runtime {

bool is_shared_scalar(const codegen::Kernel& kernel, size_t parameter);
bool is_pointer(const codegen::Kernel& kernel, size_t parameter);

/// Whether the launch's data holds device addresses, and so cannot be moved.
bool follows_stored_pointers(const ObservedLaunch& launch);

/// All the device memory that the launch may reach, as blocks that lie apart, in order.
std::vector<codegen::Extent> reachable_blocks(const ObservedLaunch& launch);

/// Why the launch cannot be captured; empty if it can.
std::string capture_obstacle(const ObservedLaunch& launch);

Capture capture_launch(const ObservedLaunch& launch, const std::filesystem::path& file);

}  // namespace acctune::runtime
