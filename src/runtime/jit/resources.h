// What a CUDA kernel takes of a multiprocessor, known without a GPU.
#pragma once

#include <optional>
#include <string_view>

#include "codegen/generate.h"
#include "runtime/device/device.h"

namespace acctune::runtime {

/// The figures that NVRTC's log gives for one entry, or nullopt if it has none.
std::optional<KernelResources> resources_in_log(std::string_view log, std::string_view entry);

/// Compiles the kernel with NVRTC. Throws UserError if there is no NVRTC.
KernelResources compiled_resources(const codegen::KernelCode& code, const codegen::Target& target);

/// The share, from 0 to 1, of a multiprocessor's threads that gangs of this size and these needs can fill.
double occupancy(const KernelResources& resources, int threads, const codegen::Target& target);

}  // namespace acctune::runtime
