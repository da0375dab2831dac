#include "runtime/device/cuda_device.h"

#include <map>
#include <mutex>
#include <optional>

#include <fmt/core.h>

#include "runtime/device/cuda_stream.h"
#include "runtime/device/devices.h"

namespace acctune::runtime {
namespace {

using cuda::check;

int device_handle(int number) {
  int device = 0;
  check(cuda::driver().cuDeviceGet(&device, number), "find the GPU");
  return device;
}

class CudaProgram final : public Program {
 public:
  CudaProgram(const CudaContext& context, const std::string& binary) : api_(context) {
    check(api_->cuModuleLoadData(module_.out(), binary.data()), "load a compiled kernel");
  }

  Function function(const std::string& entry) override {
    Function function;
    check(api_->cuModuleGetFunction(&function.handle, module_.get(), entry.c_str()), "find the kernel " + entry);
    return function;
  }

  KernelResources resources(Function function) override {
    const auto attribute = [&](int which) {
      int value = 0;
      check(api_->cuFuncGetAttribute(&value, which, function.handle), "describe a kernel");
      return value;
    };
    return {attribute(cuda::kFunctionRegisters), Bytes(attribute(cuda::kFunctionSharedBytes)),
            Bytes(attribute(cuda::kFunctionConstantBytes)), Bytes(attribute(cuda::kFunctionLocalBytes))};
  }

 private:
  const CudaContext& api_;
  CudaHandle module_{api_, &cuda::Driver::cuModuleUnload};
};

/// The reservation of kFixedAddresses, and the memory mapped into it.
class FixedRange {
 public:
  explicit FixedRange(const CudaContext& context) : api_(context) {
    size_t granule = 0;
    check(api_->cuMemGetAllocationGranularity(&granule, &properties_, cuda::kLeastGranularity), "describe the GPU");
    if (kFixedAddressGranule.count() % granule != 0) {
      throw UserError(fmt::format("cannot tune on this GPU: it maps memory in units of {} bytes, and captures need {}",
                                  granule, kFixedAddressGranule.count()));
    }
    DeviceAddress reserved = 0;
    check(api_->cuMemAddressReserve(&reserved, kFixedAddressRange.count(), 0, kFixedAddresses, 0),
          "reserve GPU addresses");
    if (reserved == kFixedAddresses) return;
    api_->cuMemAddressFree(reserved, kFixedAddressRange.count());
    throw UserError(fmt::format("cannot reserve the GPU addresses from {:#x} on: they are in use", kFixedAddresses));
  }
  FixedRange(const FixedRange&) = delete;
  FixedRange& operator=(const FixedRange&) = delete;
  ~FixedRange() { api_->cuMemAddressFree(kFixedAddresses, kFixedAddressRange.count()); }

  bool map(DeviceAddress address, size_t size) {
    std::uint64_t memory = 0;
    const cuda::Result created = api_->cuMemCreate(&memory, size, &properties_, 0);
    if (created == cuda::kOutOfMemory) return false;
    check(created, "allocate GPU memory");
    const cuda::Result mapped = api_->cuMemMap(address, size, 0, memory, 0);
    api_->cuMemRelease(memory);  // The mapping keeps it.
    check(mapped, "map GPU memory");
    sizes_[address] = size;
    const cuda::Access access{.location = properties_.location};
    check(api_->cuMemSetAccess(address, size, &access, 1), "map GPU memory");
    return true;
  }

  bool unmap(DeviceAddress address) {
    const auto mapping = sizes_.extract(address);
    if (mapping) api_->cuMemUnmap(address, mapping.mapped());
    return !mapping.empty();
  }

 private:
  const CudaContext& api_;
  cuda::AllocationProperties properties_{.location = {.id = api_.device()}};
  std::map<DeviceAddress, size_t> sizes_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int number) : info_(describe_gpu(number)), api_(device_handle(number)) {}
  ~CudaDevice() override { staging_.reset(); }

  const DeviceInfo& info() const override { return info_; }
  bool works_in_background() const override { return true; }

  DeviceAddress allocate(Bytes bytes, MemoryKind kind) override {
    const size_t size = std::max<size_t>(bytes.count(), 1);
    DeviceAddress address = 0;
    void* mapped = nullptr;  // Unified addressing gives it the same address on the device.
    const cuda::Result result =
        kind == MemoryKind::Device
            ? api_->cuMemAlloc_v2(&address, size)
            : api_->cuMemHostAlloc(&mapped, size, cuda::kHostAllocPortable | cuda::kHostAllocDeviceMap);
    if (result == cuda::kOutOfMemory) return 0;
    check(result, "allocate memory for the GPU");
    return kind == MemoryKind::Device ? address : address_of(mapped);
  }

  DeviceAddress allocate_at(DeviceAddress address, Bytes bytes) override {
    const std::scoped_lock lock(fixed_mutex_);
    if (!fixed_) fixed_.emplace(api_);
    return fixed_->map(address, round_up(bytes.count(), kFixedAddressGranule.count())) ? address : 0;
  }

  void release(DeviceAddress address, MemoryKind kind) noexcept override {
    const std::scoped_lock lock(fixed_mutex_);
    if (kind == MemoryKind::Mapped) {
      api_->cuMemFreeHost(pointer_to(address));
    } else if (!fixed_ || !fixed_->unmap(address)) {
      api_->cuMemFree_v2(address);
    }
  }

  Bytes free_memory() override {
    size_t free = 0;
    size_t total = 0;
    check(api_->cuMemGetInfo_v2(&free, &total), "measure the GPU's memory");
    return Bytes(free);
  }

  bool holds(const void* address) override { return api_.memory_type(address) == cuda::kDeviceMemory; }
  bool is_pinned(const void* address) override { return api_.memory_type(address) == cuda::kHostMemory; }
  void* native() override { return api_.handle(); }

  std::unique_ptr<Stream> make_stream() override {
    return make_cuda_stream(api_, [this]() -> Staging& {
      prepare_transfers();
      return *staging_;
    });
  }

  std::unique_ptr<Event> make_event(EventUse use) override { return make_cuda_event(api_, use); }

  std::unique_ptr<Program> load(const std::string& binary) override {
    return std::make_unique<CudaProgram>(api_, binary);
  }

  void allow_recursion() override {
    constexpr size_t kStackBytes = 8U << 10U;
    size_t present = 0;
    check(api_->cuCtxGetLimit(&present, cuda::kStackSizeLimit), "read the size of the GPU's stacks");
    if (present >= kStackBytes) return;  // The program may have asked for more.
    const cuda::Result result = api_->cuCtxSetLimit(cuda::kStackSizeLimit, kStackBytes);
    // The driver's own stack of 1 KiB may be enough.
    if (result != cuda::kOutOfMemory) check(result, "give the GPU's threads a stack");
  }

  void prepare_transfers() override {
    const std::scoped_lock lock(staging_mutex_);
    if (!staging_) staging_.emplace(*this);
  }

 private:
  DeviceInfo info_;
  CudaContext api_;
  std::mutex fixed_mutex_;
  std::optional<FixedRange> fixed_;
  std::mutex staging_mutex_;
  std::optional<Staging> staging_;
};

}  // namespace

std::string cuda_driver_version() {
  int version = 0;
  check(cuda::driver().cuDriverGetVersion(&version), "read the driver's version");
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

int count_gpus() {
  int count = 0;
  check(cuda::driver().cuDeviceGetCount(&count), "count the GPUs");
  return count;
}

DeviceInfo describe_gpu(int number) {
  const cuda::Driver& api = cuda::driver();
  const int device = device_handle(number);
  const auto attribute = [&](int which) {
    int value = 0;
    check(api.cuDeviceGetAttribute(&value, which, device), "describe the GPU");
    return value;
  };
  std::array<char, 256> name{};
  check(api.cuDeviceGetName(name.data(), name.size(), device), "describe the GPU");
  size_t memory = 0;
  check(api.cuDeviceTotalMem_v2(&memory, device), "describe the GPU");

  const codegen::Target target{
      .kind = codegen::TargetKind::Cuda,
      .architecture = 10 * attribute(cuda::kComputeCapabilityMajor) + attribute(cuda::kComputeCapabilityMinor),
      .processors = attribute(cuda::kMultiprocessorCount),
      .max_threads_per_gang = attribute(cuda::kMaxThreadsPerBlock),
      .max_threads_per_processor = attribute(cuda::kMaxThreadsPerMultiprocessor),
      .shared_memory_per_gang = Bytes(attribute(cuda::kMaxSharedMemoryPerBlock)),
      .last_level_cache = Bytes(attribute(cuda::kL2CacheSize)),
      .max_gangs_per_processor = attribute(cuda::kMaxBlocksPerMultiprocessor),
      .registers_per_processor = attribute(cuda::kMaxRegistersPerMultiprocessor),
      .shared_memory_per_processor = Bytes(attribute(cuda::kMaxSharedMemoryPerMultiprocessor)),
  };
  return {.kind = DeviceKind::Nvidia,
          .number = number,
          .key = {name.data(), fmt::format("sm_{}", target.architecture)},
          .target = target,
          .memory = Bytes(memory),
          .vendor = "NVIDIA",
          .driver = "CUDA " + cuda_driver_version(),
          .reaches_host_memory = attribute(cuda::kPageableMemoryAccess) != 0};
}

std::unique_ptr<Device> open_gpu(int number) { return std::make_unique<CudaDevice>(number); }

}  // namespace acctune::runtime
