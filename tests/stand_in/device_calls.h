// What a compiled kernel and the stand-in driver know of each other. Kernels include it, so it includes nothing.
#pragma once

namespace stand_in {

struct Index {
  unsigned x = 0;
  unsigned y = 0;
  unsigned z = 0;
};

/// Where the running thread stands in its launch.
struct Place {
  Index thread;
  Index block;
  Index block_size;
  Index grid_size;
};

/// A module exports one of these for each kernel, under the kernel's name with kKernelSuffix.
struct Kernel {
  void (*call)(void** parameters);
  const unsigned long* parameter_sizes;  ///< Ends with 0.
  unsigned max_threads;
  const char* text;
};
constexpr const char* kKernelSuffix = "__stand_in";

extern Place place;

/// Each of these may switch to another thread of the block, or end the launch with a fault.
void barrier(unsigned id, unsigned threads);
void sync_warp(unsigned mask);
unsigned long long shuffle(unsigned mask, unsigned long long bits, unsigned source_lane);
void maybe_yield();
void check_access(const void* address, unsigned long bytes, unsigned long alignment);

}  // namespace stand_in
