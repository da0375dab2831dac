// We declare the driver's interface ourselves. These compare it with NVIDIA's headers, where the machine has them.
#include <gtest/gtest.h>

#include "runtime/device/cuda_driver.h"
#include "runtime/jit/nvrtc.h"

#if __has_include(<cuda.h>) && __has_include(<nvrtc.h>)
#include <cuda.h>
#include <nvrtc.h>

namespace acctune::runtime::cuda {
namespace {

/// All that the calling convention sees of a type: its size and class, and for a pointer the size of its target.
template <class Type>
std::string passing() {
  using Target = std::remove_pointer_t<Type>;
  if constexpr (!std::is_pointer_v<Type>) {
    return std::to_string(sizeof(Type)) + (std::is_floating_point_v<Type> ? " real" : "");
  } else if constexpr (requires { sizeof(Target); }) {
    return "pointer to " + std::to_string(sizeof(Target));
  } else {
    return "handle";
  }
}

template <class Returned, class... Parameters>
std::vector<std::string> signature(Returned (*)(Parameters...)) {
  return {passing<Returned>(), passing<Parameters>()...};
}

TEST(CudaDeclarations, HaveTheSignaturesOfTheHeaders) {
#define ACCTUNE_COMPARE(name, ...) \
  EXPECT_EQ(signature(static_cast<int (*)(__VA_ARGS__)>(nullptr)), signature(decltype (&::name)(nullptr))) << #name;
  ACCTUNE_CUDA_FUNCTIONS(ACCTUNE_COMPARE)
  using nvrtc::Handle;
  ACCTUNE_NVRTC_FUNCTIONS(ACCTUNE_COMPARE)
}

TEST(CudaDeclarations, HaveTheConstantsOfTheHeaders) {
  const std::vector<std::pair<int, int>> pairs{
      {kOutOfMemory, CUDA_ERROR_OUT_OF_MEMORY},
      {kDeinitialised, CUDA_ERROR_DEINITIALIZED},
      {kInvalidImage, CUDA_ERROR_INVALID_IMAGE},
      {kNoBinaryForGpu, CUDA_ERROR_NO_BINARY_FOR_GPU},
      {kUnsupportedPtx, CUDA_ERROR_UNSUPPORTED_PTX_VERSION},
      {kNotReady, CUDA_ERROR_NOT_READY},
      {kIllegalAddress, CUDA_ERROR_ILLEGAL_ADDRESS},
      {kLaunchTimeout, CUDA_ERROR_LAUNCH_TIMEOUT},
      {kAssertion, CUDA_ERROR_ASSERT},
      {kStackError, CUDA_ERROR_HARDWARE_STACK_ERROR},
      {kLaunchFailed, CUDA_ERROR_LAUNCH_FAILED},
      {kMaxThreadsPerBlock, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK},
      {kMaxSharedMemoryPerBlock, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK},
      {kMultiprocessorCount, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT},
      {kPageableMemoryAccess, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS},
      {kMaxPitch, CU_DEVICE_ATTRIBUTE_MAX_PITCH},
      {kL2CacheSize, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE},
      {kMaxThreadsPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR},
      {kMaxSharedMemoryPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR},
      {kMaxRegistersPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR},
      {kMaxBlocksPerMultiprocessor, CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR},
      {kComputeCapabilityMajor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR},
      {kComputeCapabilityMinor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR},
      {kFunctionSharedBytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES},
      {kFunctionConstantBytes, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES},
      {kFunctionLocalBytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES},
      {kFunctionRegisters, CU_FUNC_ATTRIBUTE_NUM_REGS},
      {kStackSizeLimit, CU_LIMIT_STACK_SIZE},
      {kStreamNonBlocking, CU_STREAM_NON_BLOCKING},
      {kLeastGranularity, CU_MEM_ALLOC_GRANULARITY_MINIMUM},
      {kPointerMemoryType, CU_POINTER_ATTRIBUTE_MEMORY_TYPE},
      {kHostMemory, CU_MEMORYTYPE_HOST},
      {kDeviceMemory, CU_MEMORYTYPE_DEVICE},
      {kEventDisableTiming, CU_EVENT_DISABLE_TIMING},
      {kCaptureThreadLocal, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL},
      {kHostAllocPortable, CU_MEMHOSTALLOC_PORTABLE},
      {kHostAllocDeviceMap, CU_MEMHOSTALLOC_DEVICEMAP},
      {kAllocationPinned, CU_MEM_ALLOCATION_TYPE_PINNED},
      {kLocationDevice, CU_MEM_LOCATION_TYPE_DEVICE},
      {kAccessReadWrite, CU_MEM_ACCESS_FLAGS_PROT_READWRITE},
      {nvrtc::kCompilationFailed, NVRTC_ERROR_COMPILATION},
      {offsetof(Copy2d, source.memory_type), offsetof(CUDA_MEMCPY2D, srcMemoryType)},
      {offsetof(Copy2d, source.host), offsetof(CUDA_MEMCPY2D, srcHost)},
      {offsetof(Copy2d, destination.device), offsetof(CUDA_MEMCPY2D, dstDevice)},
      {offsetof(Copy2d, destination.pitch), offsetof(CUDA_MEMCPY2D, dstPitch)},
      {offsetof(Copy2d, width), offsetof(CUDA_MEMCPY2D, WidthInBytes)},
      {offsetof(AllocationProperties, location.id), offsetof(CUmemAllocationProp, location.id)},
      {offsetof(Access, flags), offsetof(CUmemAccessDesc, flags)},
  };
  for (size_t index = 0; index < pairs.size(); ++index) EXPECT_EQ(pairs[index].first, pairs[index].second) << index;
}

}  // namespace
}  // namespace acctune::runtime::cuda

#else

TEST(CudaDeclarations, MatchTheHeaders) { GTEST_SKIP() << "there are no CUDA headers on the include path"; }

#endif
