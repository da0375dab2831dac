#include "runtime/capture/capture.h"

#include <algorithm>

#include <fmt/core.h>

#include "runtime/capture/data_file.h"

namespace acctune::runtime {
namespace {

const ir::Variable& variable_of(const codegen::Kernel& kernel, size_t parameter) {
  return kernel.region.code[kernel.region.parameters[parameter].variable];
}

}  // namespace

bool is_shared_scalar(const codegen::Kernel& kernel, size_t parameter) {
  return kernel.region.parameters[parameter].passing == ir::Passing::SharedScalar;
}

bool is_pointer(const codegen::Kernel& kernel, size_t parameter) {
  return kernel.region.parameters[parameter].passing != ir::Passing::Value && !is_shared_scalar(kernel, parameter);
}

bool follows_stored_pointers(const ObservedLaunch& launch) {
  return launch.code.follows_loaded_pointers || launch.code.writes_untracked_memory;
}

std::vector<codegen::Extent> reachable_blocks(const ObservedLaunch& launch) {
  std::vector<codegen::Extent> extents;
  if (follows_stored_pointers(launch)) extents = launch.allocations();
  for (size_t parameter = 0; parameter < launch.arguments.size(); ++parameter) {
    if (launch.code.uses[parameter].used && is_pointer(launch.code, parameter)) {
      extents.push_back(launch.arguments[parameter].extent);
    }
  }
  std::ranges::sort(extents, {}, &codegen::Extent::begin);
  std::vector<codegen::Extent> blocks;
  for (const codegen::Extent& extent : extents) {
    if (!extent.is_known()) continue;
    if (blocks.empty() || blocks.back().end <= extent.begin) blocks.push_back(extent);
    blocks.back().end = std::max(blocks.back().end, extent.end);
  }
  return blocks;
}

std::string capture_obstacle(const ObservedLaunch& launch) {
  if (launch.code.prints) return "it prints, and another schedule would print in another order";
  for (size_t parameter = 0; parameter < launch.arguments.size(); ++parameter) {
    const codegen::ParameterUse& use = launch.code.uses[parameter];
    const codegen::Argument& argument = launch.arguments[parameter];
    if (is_pointer(launch.code, parameter) && (use.read || use.written) && !argument.extent.is_known() &&
        launch.device.holds(argument.get<const void*>())) {
      return fmt::format("'{}' points to device memory that OpenACC did not allocate, so its size is unknown",
                         variable_of(launch.code, parameter).name);
    }
  }
  return {};
}

Capture capture_launch(const ObservedLaunch& launch, const std::filesystem::path& file) {
  Capture capture{launch.shape, {launch.arguments.begin(), launch.arguments.end()}, reachable_blocks(launch), file};
  for (size_t parameter = 0; parameter < capture.arguments.size(); ++parameter) {
    codegen::Argument& argument = capture.arguments[parameter];
    if (!launch.code.uses[parameter].used || !is_shared_scalar(launch.code, parameter) || argument.source == 0)
      continue;
    launch.stream.download(argument.value.data(), argument.source,
                           Bytes(ir::size_of(variable_of(launch.code, parameter).type)));
  }
  save_blocks(launch.stream, capture.blocks, file);
  return capture;
}

}  // namespace acctune::runtime
