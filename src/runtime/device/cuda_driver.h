// The part of the CUDA driver API that we use. It is declared here and opened at run time, so that acctune builds
// with no CUDA toolkit and runs with no driver. A test compares these declarations with cuda.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace acctune::runtime::cuda {

using Result = int;
using Handle = void*;  ///< A context, stream, event, module or function.
using Address = std::uint64_t;

constexpr Result kSuccess = 0;
constexpr Result kOutOfMemory = 2;
constexpr Result kDeinitialised = 4;
constexpr Result kInvalidImage = 200;
constexpr Result kNoBinaryForGpu = 209;
constexpr Result kUnsupportedPtx = 222;
constexpr Result kNotReady = 600;
constexpr Result kIllegalAddress = 700;
constexpr Result kLaunchTimeout = 702;
constexpr Result kAssertion = 710;
constexpr Result kStackError = 714;  ///< The errors from here to kLaunchFailed are all a kernel's crash.
constexpr Result kLaunchFailed = 719;

constexpr int kMaxThreadsPerBlock = 1;
constexpr int kMaxSharedMemoryPerBlock = 8;
constexpr int kMaxPitch = 11;
constexpr int kMultiprocessorCount = 16;
constexpr int kPciBus = 33;
constexpr int kPciDevice = 34;
constexpr int kL2CacheSize = 38;
constexpr int kPageableMemoryAccess = 88;
constexpr int kMaxThreadsPerMultiprocessor = 39;
constexpr int kMaxSharedMemoryPerMultiprocessor = 81;
constexpr int kMaxRegistersPerMultiprocessor = 82;
constexpr int kMaxBlocksPerMultiprocessor = 106;
constexpr int kPciDomain = 50;
constexpr int kComputeCapabilityMajor = 75;
constexpr int kComputeCapabilityMinor = 76;

constexpr int kFunctionSharedBytes = 1;
constexpr int kFunctionConstantBytes = 2;
constexpr int kFunctionLocalBytes = 3;
constexpr int kFunctionRegisters = 4;

constexpr int kStackSizeLimit = 0;
constexpr int kStreamNonBlocking = 1;
constexpr int kLeastGranularity = 0;

constexpr int kPointerMemoryType = 2;
constexpr int kHostMemory = 1;
constexpr int kDeviceMemory = 2;

constexpr unsigned kEventDisableTiming = 2;
constexpr int kCaptureThreadLocal = 1;
constexpr unsigned kHostAllocPortable = 1;
constexpr unsigned kHostAllocDeviceMap = 2;

constexpr int kAllocationPinned = 1;
constexpr int kLocationDevice = 1;
constexpr int kAccessReadWrite = 3;

struct CopySide {
  size_t x = 0;
  size_t y = 0;
  int memory_type = 0;
  void* host = nullptr;
  Address device = 0;
  Handle array = nullptr;
  size_t pitch = 0;
};

struct Copy2d {
  CopySide source;
  CopySide destination;
  size_t width = 0;
  size_t height = 0;
};

struct Location {
  int type = kLocationDevice;
  int id = 0;
};

struct AllocationProperties {
  int type = kAllocationPinned;
  int handle_types = 0;
  Location location;
  void* windows_metadata = nullptr;
  std::array<unsigned char, 8> flags{};
};

struct Access {
  Location location;
  int flags = kAccessReadWrite;
};

// clang-format off
#define ACCTUNE_CUDA_FUNCTIONS(X)                                                                                  \
  X(cuInit, unsigned)                                                                                              \
  X(cuDriverGetVersion, int*)                                                                                      \
  X(cuGetErrorName, Result, const char**)                                                                          \
  X(cuGetErrorString, Result, const char**)                                                                        \
  X(cuDeviceGetCount, int*)                                                                                        \
  X(cuDeviceGet, int*, int)                                                                                        \
  X(cuDeviceGetName, char*, int, int)                                                                              \
  X(cuDeviceGetAttribute, int*, int, int)                                                                          \
  X(cuDeviceTotalMem_v2, size_t*, int)                                                                             \
  X(cuDevicePrimaryCtxRetain, Handle*, int)                                                                        \
  X(cuDevicePrimaryCtxRelease_v2, int)                                                                             \
  X(cuCtxGetCurrent, Handle*)                                                                                      \
  X(cuCtxSetCurrent, Handle)                                                                                       \
  X(cuCtxGetLimit, size_t*, int) \
  X(cuCtxSetLimit, int, size_t)                                                                                    \
  X(cuMemGetInfo_v2, size_t*, size_t*)                                                                             \
  X(cuMemAlloc_v2, Address*, size_t)                                                                               \
  X(cuMemFree_v2, Address)                                                                                         \
  X(cuMemHostAlloc, void**, size_t, unsigned)                                                                      \
  X(cuMemFreeHost, void*)                                                                                          \
  X(cuMemAddressReserve, Address*, size_t, size_t, Address, std::uint64_t)                                         \
  X(cuMemAddressFree, Address, size_t)                                                                             \
  X(cuMemGetAllocationGranularity, size_t*, const AllocationProperties*, int)                                      \
  X(cuMemCreate, std::uint64_t*, size_t, const AllocationProperties*, std::uint64_t)                               \
  X(cuMemRelease, std::uint64_t)                                                                                   \
  X(cuMemMap, Address, size_t, size_t, std::uint64_t, std::uint64_t)                                               \
  X(cuMemUnmap, Address, size_t)                                                                                   \
  X(cuMemSetAccess, Address, size_t, const Access*, size_t)                                                        \
  X(cuPointerGetAttributes, unsigned, int*, void**, Address)                                                       \
  X(cuMemcpyHtoDAsync_v2, Address, const void*, size_t, Handle)                                                    \
  X(cuMemcpyDtoHAsync_v2, void*, Address, size_t, Handle)                                                          \
  X(cuMemcpyDtoDAsync_v2, Address, Address, size_t, Handle)                                                        \
  X(cuMemcpy2DAsync_v2, const Copy2d*, Handle)                                                                     \
  X(cuMemsetD8Async, Address, unsigned char, size_t, Handle)                                                       \
  X(cuStreamCreate, Handle*, unsigned)                                                                             \
  X(cuStreamDestroy_v2, Handle)                                                                                    \
  X(cuStreamQuery, Handle)                                                                                         \
  X(cuStreamSynchronize, Handle)                                                                                   \
  X(cuStreamWaitEvent, Handle, Handle, unsigned)                                                                   \
  X(cuStreamBeginCapture_v2, Handle, int)                                                                          \
  X(cuStreamEndCapture, Handle, Handle*)                                                                           \
  X(cuGraphInstantiateWithFlags, Handle*, Handle, unsigned long long)                                              \
  X(cuGraphLaunch, Handle, Handle)                                                                                 \
  X(cuGraphDestroy, Handle)                                                                                        \
  X(cuGraphExecDestroy, Handle)                                                                                    \
  X(cuEventCreate, Handle*, unsigned)                                                                              \
  X(cuEventDestroy_v2, Handle)                                                                                     \
  X(cuEventRecord, Handle, Handle)                                                                                 \
  X(cuEventQuery, Handle)                                                                                          \
  X(cuEventSynchronize, Handle)                                                                                    \
  X(cuEventElapsedTime, float*, Handle, Handle)                                                                    \
  X(cuModuleLoadData, Handle*, const void*)                                                                        \
  X(cuModuleUnload, Handle)                                                                                        \
  X(cuModuleGetFunction, Handle*, Handle, const char*)                                                             \
  X(cuFuncGetAttribute, int*, int, Handle)                                                                         \
  X(cuLaunchKernel, Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,  \
    void**)
// clang-format on

struct Driver {
#define ACCTUNE_DECLARE(name, ...) Result (*name)(__VA_ARGS__) = nullptr;  // NOLINT(bugprone-macro-parentheses)
  ACCTUNE_CUDA_FUNCTIONS(ACCTUNE_DECLARE)                                  // NOLINT(readability-identifier-naming)
#undef ACCTUNE_DECLARE
};

/// Loads and initialises the driver on the first call. Throws a UserError that says why it cannot be used.
const Driver& driver();

[[noreturn]] void fail(Result result, std::string_view action);

/// Throws DeviceFault or UserError. `action` completes "cannot ...".
inline void check(Result result, std::string_view action) {
  // The driver shuts down at exit, before the destructors of a program's static objects release their data.
  if (result != kSuccess && result != kDeinitialised) fail(result, action);
}

}  // namespace acctune::runtime::cuda
