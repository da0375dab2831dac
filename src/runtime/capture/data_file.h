#pragma once

#include <filesystem>
#include <span>

#include "runtime/device/device.h"

namespace acctune::runtime {

inline Bytes size_of(const codegen::Extent& extent) { return Bytes(extent.end - extent.begin); }

/// Writes the blocks of device memory into a new file, one after another, with no copy of them all in host memory.
void save_blocks(Stream& stream, std::span<const codegen::Extent> blocks, const std::filesystem::path& file);

/// The reverse. The blocks must be as long as those that were saved, but may lie elsewhere.
void load_blocks(Stream& stream, std::span<const codegen::Extent> blocks, const std::filesystem::path& file);

}  // namespace acctune::runtime
