// Runs one launch: its blocks one after another, and each block's threads as fibres, both in a seeded random order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "device_calls.h"

namespace stand_in {

using Memory = std::span<std::byte>;

struct Grid {
  const Kernel* kernel = nullptr;
  void** parameters = nullptr;
  unsigned blocks = 1;
  unsigned threads = 1;
  Memory shared;
  std::vector<Memory> constant;  ///< The module's own data, and the parameters.
  /// The allocation that the kernel may reach at an address; empty if there is none.
  std::function<Memory(const void*)> find_global;
};

struct GridFault {
  int code = 0;  ///< The CUresult.
  std::string message;
};

struct GridOutcome {
  std::optional<GridFault> fault;
  std::uint64_t accesses = 0;
};

/// For one host thread at a time.
GridOutcome run_grid(const Grid& grid);

}  // namespace stand_in
