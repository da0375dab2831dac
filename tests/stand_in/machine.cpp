// The driver's devices, contexts and errors.
#include "machine.h"

#include <cstdio>

#include "settings.h"

namespace stand_in {

void Stream::enqueue(std::function<void()> operation) {
  if (capture) {
    capture->push_back(std::move(operation));
    return;
  }
  // A real queue is finite too.
  constexpr size_t kDepth = 1024;
  work.push_back(std::move(operation));
  ++submitted;
  if (work.size() > kDepth) run_until(done + 1);
}

void Stream::run_until(std::uint64_t position) {
  while (done < position && !work.empty()) {
    const std::function<void()> operation = std::move(work.front());
    work.pop_front();
    gpu.ticks += 1000;
    if (gpu.fault == kSuccess) operation();
    ++done;
  }
}

void Gpu::finish() {
  for (Stream& stream : streams) stream.finish();
}

const Allocation* Machine::find(Address address, size_t bytes) const {
  auto found = allocations.upper_bound(address);
  if (found == allocations.begin()) return nullptr;
  --found;
  return address - found->first + bytes <= found->second.memory.size() ? &found->second : nullptr;
}

Machine& machine() {
  static auto& instance = *new Machine;
  return instance;
}

Gpu*& current_gpu() {
  thread_local Gpu* gpu = nullptr;
  return gpu;
}

size_t memory_size() { return number_setting("STAND_IN_MEMORY", size_t{8} << 30U); }

Result with_gpu(const std::function<Result(Gpu&)>& call) {
  const std::scoped_lock lock(machine().mutex);
  Gpu* gpu = current_gpu();
  if (gpu == nullptr) return kInvalidContext;
  const Result result = gpu->fault == kSuccess ? call(*gpu) : kSuccess;
  return gpu->fault == kSuccess ? result : gpu->fault;
}

Result with_stream(Handle stream, const std::function<Result(Stream&)>& call) {
  return with_gpu([&](Gpu& gpu) {
    Stream& chosen = stream != nullptr ? *static_cast<Stream*>(stream) : gpu.streams.front();
    return &chosen.gpu == &gpu ? call(chosen) : kInvalidHandle;
  });
}

}  // namespace stand_in

using namespace stand_in;

namespace {

template <class Value>
Result answer(Value* place, std::type_identity_t<Value> value) {
  *place = value;
  return kSuccess;
}

}  // namespace

/// For tests: how many "uploads", "downloads", "launches", "allocations", "modules" or "contexts" there have been.
extern "C" long stand_in_count(const char* what) {
  const std::scoped_lock lock(machine().mutex);
  return machine().counts[what];
}

Result cuInit(unsigned) {
  const std::scoped_lock lock(machine().mutex);
  while (machine().gpus.size() < number_setting("STAND_IN_DEVICES", 1)) {
    Gpu& gpu = machine().gpus.emplace_back();
    gpu.streams.emplace_back(gpu);
  }
  return machine().gpus.empty() ? kNoDevice : kSuccess;
}

Result cuDriverGetVersion(int* version) { return answer(version, 13000); }

Result cuGetErrorName(Result result, const char** name) {
  switch (result) {
    case kInvalidValue: return answer(name, "CUDA_ERROR_INVALID_VALUE");
    case kOutOfMemory: return answer(name, "CUDA_ERROR_OUT_OF_MEMORY");
    case kNoDevice: return answer(name, "CUDA_ERROR_NO_DEVICE");
    case kInvalidDevice: return answer(name, "CUDA_ERROR_INVALID_DEVICE");
    case kInvalidImage: return answer(name, "CUDA_ERROR_INVALID_IMAGE");
    case kInvalidContext: return answer(name, "CUDA_ERROR_INVALID_CONTEXT");
    case kInvalidHandle: return answer(name, "CUDA_ERROR_INVALID_HANDLE");
    case kNotFound: return answer(name, "CUDA_ERROR_NOT_FOUND");
    case kIllegalAddress: return answer(name, "CUDA_ERROR_ILLEGAL_ADDRESS");
    case kIllegalInstruction: return answer(name, "CUDA_ERROR_ILLEGAL_INSTRUCTION");
    case kMisalignedAddress: return answer(name, "CUDA_ERROR_MISALIGNED_ADDRESS");
    case kLaunchFailed: return answer(name, "CUDA_ERROR_LAUNCH_FAILED");
    default: return kInvalidValue;
  }
}

Result cuGetErrorString(Result result, const char** text) {
  return answer(text, result >= kIllegalAddress ? machine().fault_message.c_str() : "the stand-in refused the call");
}

Result cuDeviceGetCount(int* count) { return answer(count, static_cast<int>(machine().gpus.size())); }

Result cuDeviceGet(int* device, int number) {
  return static_cast<size_t>(number) < machine().gpus.size() ? answer(device, number) : kInvalidDevice;
}

Result cuDeviceGetName(char* name, int size, int) {
  std::snprintf(name, size, "Stand-in for a GPU");
  return kSuccess;
}

Result cuDeviceGetAttribute(int* value, int attribute, int device) {
  switch (attribute) {
    case kPciBus: return answer(value, device);
    case kPciDevice:
    case kPciDomain: return answer(value, 0);
    case kMaxThreadsPerBlock: return answer(value, 1024);
    case kMaxSharedMemoryPerBlock: return answer(value, 48 << 10);
    case kMultiprocessorCount: return answer(value, static_cast<int>(number_setting("STAND_IN_PROCESSORS", 2)));
    case kPageableMemoryAccess: return answer(value, 0);
    case kMaxPitch: return answer(value, static_cast<int>(number_setting("STAND_IN_PITCH", INT32_MAX)));
    case kL2CacheSize: return answer(value, 1 << 20);
    case kMaxThreadsPerMultiprocessor: return answer(value, 2048);
    case kMaxSharedMemoryPerMultiprocessor: return answer(value, 228 << 10);
    case kMaxRegistersPerMultiprocessor: return answer(value, 65536);
    case kMaxBlocksPerMultiprocessor: return answer(value, 32);
    case kComputeCapabilityMajor: return answer(value, 9);
    case kComputeCapabilityMinor: return answer(value, 0);
    default: return kInvalidValue;
  }
}

Result cuDeviceTotalMem_v2(size_t* bytes, int) { return answer(bytes, memory_size()); }

Result cuDevicePrimaryCtxRetain(Handle* context, int device) {
  const std::scoped_lock lock(machine().mutex);
  ++machine().counts["contexts"];
  Gpu& gpu = machine().gpus.at(device);
  ++gpu.users;
  return answer(context, &gpu);
}

Result cuDevicePrimaryCtxRelease_v2(int device) {
  const std::scoped_lock lock(machine().mutex);
  Gpu& gpu = machine().gpus.at(device);
  if (--gpu.users == 0) {
    gpu.finish();
    gpu.fault = kSuccess;
  }
  return kSuccess;
}

Result cuCtxGetCurrent(Handle* context) { return answer(context, current_gpu()); }
Result cuCtxSetCurrent(Handle context) { return answer(&current_gpu(), static_cast<Gpu*>(context)); }
Result cuCtxGetLimit(size_t* bytes, int limit) {
  return limit == kStackSizeLimit ? answer(bytes, size_t{1024}) : kInvalidValue;
}

Result cuCtxSetLimit(int limit, size_t) { return limit == kStackSizeLimit ? kSuccess : kInvalidValue; }
