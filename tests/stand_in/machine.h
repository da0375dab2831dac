// The state of the stand-in driver: its GPUs, their memory and their streams.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "grid.h"
#include "runtime/device/cuda_driver.h"

extern "C" {
using namespace acctune::runtime::cuda;
#define STAND_IN_DECLARE(name, ...) Result name(__VA_ARGS__);
ACCTUNE_CUDA_FUNCTIONS(STAND_IN_DECLARE)
}

namespace stand_in {

constexpr Result kInvalidValue = 1;
constexpr Result kNoDevice = 100;
constexpr Result kInvalidDevice = 101;
constexpr Result kInvalidContext = 201;
constexpr Result kInvalidHandle = 400;
constexpr Result kNotFound = 500;
constexpr Result kIllegalInstruction = 715;
constexpr Result kMisalignedAddress = 716;

struct Gpu;

using Graph = std::vector<std::function<void()>>;

/// Work is done as late as the API allows, so that a missing wait shows.
struct Stream {
  explicit Stream(Gpu& owner) : gpu(owner) {}

  void enqueue(std::function<void()> operation);
  void run_until(std::uint64_t position);
  void finish() { run_until(submitted); }

  Gpu& gpu;
  std::deque<std::function<void()>> work;
  std::uint64_t submitted = 0;
  std::uint64_t done = 0;
  std::unique_ptr<Graph> capture;  ///< While it is set, it gets the work instead.
  bool is_blocking = true;
};

/// A context is a pointer to this.
struct Gpu {
  void finish();

  std::deque<Stream> streams;  ///< The first is the null stream.
  int users = 0;
  size_t used_bytes = 0;
  Result fault = kSuccess;  ///< Every call returns it, until the last user releases the context.
  /// What events read. It counts operations and memory accesses, and says nothing of any GPU's speed.
  std::uint64_t ticks = 0;
  std::uint64_t millijoules = 0;  ///< See nvml.cpp.
};

struct Allocation {
  Memory memory;
  Gpu* gpu = nullptr;  ///< Null for pinned host memory.
};

struct Machine {
  /// The allocation that holds all the bytes, or null.
  const Allocation* find(Address address, size_t bytes) const;

  std::mutex mutex;
  std::deque<Gpu> gpus;
  std::map<Address, Allocation> allocations;
  std::map<std::string, long, std::less<>> counts;
  std::string fault_message;
};

Machine& machine();
Gpu*& current_gpu();
size_t memory_size();

/// Runs one call of the API that needs a healthy current context.
Result with_gpu(const std::function<Result(Gpu&)>& call);
/// The same for one that takes a stream, which must belong to that context.
Result with_stream(Handle stream, const std::function<Result(Stream&)>& call);

}  // namespace stand_in
