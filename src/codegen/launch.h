// How to call generated code: the size of the grid, and the bytes of each kernel parameter.
#pragma once

#include <cstdint>
#include <vector>

#include "codegen/generate.h"

namespace acctune::codegen {

/// What a kernel leaves when it stops the program. The first fault wins.
struct Fault {
  std::uint32_t site = 0;  ///< 1 + an index into KernelCode::fault_sites; 0 while all is well.
  std::uint32_t padding = 0;
  DeviceAddress address = 0;  ///< Of a bad access.
};

struct Geometry {
  std::int64_t gangs = 1;  ///< At least 1.
  Bytes scratch;
  Bytes tickets;
  std::vector<std::int64_t> derived;  ///< Values that the host computes once for the kernel, such as trip counts.
};

/// Depends only on the deciding arguments.
Geometry geometry_of(const KernelCode& code, const ir::Schedule& schedule, Arguments arguments, const Target& target);

/// Device memory that a launch borrows. Kernels that may run at the same time must not share scratch or ticket.
struct LaunchResources {
  DeviceAddress scratch = 0;      ///< Geometry::scratch bytes, 256-aligned and uninitialised.
  DeviceAddress ticket = 0;       ///< Geometry::tickets bytes that are zero before a launch, and are left zero by it.
  DeviceAddress fault = 0;        ///< A Fault, zeroed, in memory that the host can read. Used if there are fault sites.
  std::int64_t sample_begin = 0;  ///< Iterations, counted from 0, for CodeOptions::sampled.
  std::int64_t sample_end = 0;
};

/// Fills `parameters` with a pointer to each of the entry's parameters, as cuLaunchKernel and Cpu entries take them.
/// They point into the other three arguments. Reusing `parameters` avoids allocation.
void bind_parameters(const KernelCode& code, Arguments arguments, const Geometry& geometry,
                     const LaunchResources& resources, std::vector<void*>& parameters);

}  // namespace acctune::codegen
