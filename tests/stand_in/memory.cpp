// The driver's allocations and copies.
#include <sys/mman.h>

#include <cstring>
#include <utility>

#include "machine.h"
#include "settings.h"

using namespace stand_in;

namespace {

constexpr size_t kGranule = 2U << 20U;

std::byte* bytes_at(Address address) { return reinterpret_cast<std::byte*>(address); }
Address address_of(const void* pointer) { return reinterpret_cast<Address>(pointer); }

void* map(Address address, size_t bytes, int protection, int flags) {
  return ::mmap(bytes_at(address), bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
}

void add_allocation(void* memory, size_t bytes, Gpu* gpu) {
  // Fresh memory is not zero on a GPU. Scrambling all of a huge block would only cost time.
  std::memset(memory, 0xA5, std::min<size_t>(bytes, 16U << 20U));
  machine().allocations[address_of(memory)] = {{static_cast<std::byte*>(memory), bytes}, gpu};
  ++machine().counts["allocations"];
  if (gpu != nullptr) gpu->used_bytes += bytes;
}

/// Like the real calls that free memory, this waits for the device. It works after a fault too.
Memory remove_allocation(Address address) {
  const std::scoped_lock lock(machine().mutex);
  if (current_gpu() != nullptr) current_gpu()->finish();
  const auto node = machine().allocations.extract(address);
  if (node.empty()) return {};
  if (node.mapped().gpu != nullptr) node.mapped().gpu->used_bytes -= node.mapped().memory.size();
  return node.mapped().memory;
}

Result free_allocation(Address address) {
  const Memory memory = remove_allocation(address);
  return ::munmap(memory.data(), memory.size()) == 0 ? kSuccess : kInvalidValue;
}

bool is_on_device(Address address, size_t bytes) { return machine().find(address, bytes) != nullptr; }

struct Rows {
  std::byte* first = nullptr;
  size_t pitch = 0;
};

void copy_rows(Rows to, Rows from, size_t width, size_t height) {
  for (size_t row = 0; row < height; ++row)
    std::memcpy(to.first + row * to.pitch, from.first + row * from.pitch, width);
}

/// Pageable memory is read before an upload returns, and written before a download does. Pinned memory is not.
Result transfer(const Copy2d& copy, Handle handle) {
  return with_stream(handle, [&](Stream& stream) {
    const bool is_upload = copy.source.memory_type == kHostMemory;
    const CopySide& host_side = is_upload ? copy.source : copy.destination;
    const CopySide& device_side = is_upload ? copy.destination : copy.source;
    const size_t width = copy.width;
    const size_t height = copy.height;
    if (std::min(host_side.pitch, device_side.pitch) < width ||
        !is_on_device(device_side.device, (height - 1) * device_side.pitch + width)) {
      return kInvalidValue;
    }
    ++machine().counts[is_upload ? "uploads" : "downloads"];
    const Rows host{static_cast<std::byte*>(host_side.host), host_side.pitch};
    const Rows device{bytes_at(device_side.device), device_side.pitch};
    const bool is_pinned = is_on_device(address_of(host.first), width);
    if (!is_upload) {
      stream.enqueue([=] { copy_rows(host, device, width, height); });
      if (!is_pinned) stream.finish();
    } else if (is_pinned) {
      stream.enqueue([=] { copy_rows(device, host, width, height); });
    } else {
      std::vector<std::byte> staged(width * height);
      copy_rows({staged.data(), width}, host, width, height);
      stream.enqueue(
          [=, staged = std::move(staged)]() mutable { copy_rows(device, {staged.data(), width}, width, height); });
    }
    return kSuccess;
  });
}

CopySide on_host(const void* host, size_t bytes) {
  return {.memory_type = kHostMemory, .host = const_cast<void*>(host), .pitch = bytes};
}
CopySide on_device(Address device, size_t bytes) {
  return {.memory_type = kDeviceMemory, .device = device, .pitch = bytes};
}

}  // namespace

Result cuMemGetInfo_v2(size_t* free, size_t* total) {
  return with_gpu([&](const Gpu& gpu) {
    *total = memory_size();
    *free = *total - gpu.used_bytes;
    return kSuccess;
  });
}

Result cuMemAlloc_v2(Address* address, size_t bytes) {
  return with_gpu([&](Gpu& gpu) {
    if (bytes == 0) return kInvalidValue;
    if (bytes > memory_size() - gpu.used_bytes) return kOutOfMemory;
    void* memory = map(0, bytes, PROT_READ | PROT_WRITE, 0);
    add_allocation(memory, bytes, &gpu);
    *address = address_of(memory);
    return kSuccess;
  });
}

Result cuMemHostAlloc(void** memory, size_t bytes, unsigned) {
  return with_gpu([&](Gpu&) {
    *memory = map(0, bytes, PROT_READ | PROT_WRITE, 0);
    add_allocation(*memory, bytes, nullptr);
    return kSuccess;
  });
}

Result cuMemFree_v2(Address address) { return free_allocation(address); }
Result cuMemFreeHost(void* memory) { return free_allocation(address_of(memory)); }

Result cuMemAddressReserve(Address* address, size_t bytes, size_t, Address wanted, std::uint64_t) {
  *address = address_of(map(wanted, bytes, PROT_NONE, 0));
  return kSuccess;
}

Result cuMemAddressFree(Address address, size_t bytes) {
  return ::munmap(bytes_at(address), bytes) == 0 ? kSuccess : kInvalidValue;
}

Result cuMemGetAllocationGranularity(size_t* bytes, const AllocationProperties*, int) {
  *bytes = kGranule;
  return kSuccess;
}

Result cuMemCreate(std::uint64_t* handle, size_t bytes, const AllocationProperties*, std::uint64_t) {
  return with_gpu([&](const Gpu& gpu) {
    if (bytes == 0 || bytes % kGranule != 0) return kInvalidValue;
    *handle = bytes;
    return bytes <= memory_size() - gpu.used_bytes ? kSuccess : kOutOfMemory;
  });
}

Result cuMemRelease(std::uint64_t) { return kSuccess; }

Result cuMemMap(Address address, size_t bytes, size_t, std::uint64_t handle, std::uint64_t) {
  return with_gpu([&](Gpu&) {
    return bytes == handle && address % kGranule == 0 && !is_on_device(address, 1) ? kSuccess : kInvalidValue;
  });
}

Result cuMemSetAccess(Address address, size_t bytes, const Access*, size_t) {
  return with_gpu([&](Gpu& gpu) {
    if (::mprotect(bytes_at(address), bytes, PROT_READ | PROT_WRITE) != 0) return kInvalidValue;
    add_allocation(bytes_at(address), bytes, &gpu);
    return kSuccess;
  });
}

Result cuMemUnmap(Address address, size_t bytes) {
  if (remove_allocation(address).size() != bytes) return kInvalidValue;
  map(address, bytes, PROT_NONE, MAP_FIXED);
  return kSuccess;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the driver's signature.
Result cuPointerGetAttributes(unsigned count, int* attributes, void** results, Address address) {
  const std::scoped_lock lock(machine().mutex);
  if (count != 1 || *attributes != kPointerMemoryType) return kInvalidValue;
  const Allocation* allocation = machine().find(address, 1);
  int& type = *static_cast<int*>(*results);
  type = 0;
  if (allocation != nullptr) type = allocation->gpu != nullptr ? kDeviceMemory : kHostMemory;
  return kSuccess;
}

Result cuMemcpyHtoDAsync_v2(Address to, const void* from, size_t bytes, Handle stream) {
  return transfer({on_host(from, bytes), on_device(to, bytes), bytes, 1}, stream);
}

Result cuMemcpyDtoHAsync_v2(void* to, Address from, size_t bytes, Handle stream) {
  return transfer({on_device(from, bytes), on_host(to, bytes), bytes, 1}, stream);
}

Result cuMemcpy2DAsync_v2(const Copy2d* copy, Handle stream) {
  const size_t pitch = std::max(copy->source.pitch, copy->destination.pitch);
  return std::cmp_greater(pitch, number_setting("STAND_IN_PITCH", INT32_MAX)) ? kInvalidValue : transfer(*copy, stream);
}

Result cuMemcpyDtoDAsync_v2(Address to, Address from, size_t bytes, Handle handle) {
  return with_stream(handle, [&](Stream& stream) {
    if (!is_on_device(to, bytes) || !is_on_device(from, bytes)) return kInvalidValue;
    stream.enqueue([=] { std::memmove(bytes_at(to), bytes_at(from), bytes); });
    return kSuccess;
  });
}

Result cuMemsetD8Async(Address to, unsigned char value, size_t bytes, Handle handle) {
  return with_stream(handle, [&](Stream& stream) {
    if (!is_on_device(to, bytes)) return kInvalidValue;
    stream.enqueue([=] { std::memset(bytes_at(to), value, bytes); });
    return kSuccess;
  });
}
