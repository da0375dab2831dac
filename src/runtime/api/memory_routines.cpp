// The routines of openacc.h that work on device addresses.
#include <cstring>

#include "runtime/api/operate.h"
#include "runtime/data/presence.h"
#include "runtime/data/transfers.h"

using namespace acctune;
using namespace acctune::runtime;

namespace {

/// A copy past the end of a block would land unnoticed in the pool's next one.
DeviceAddress checked_address(Operation& operation, const void* pointer, size_t bytes) {
  const DeviceAddress address = address_of(pointer);
  const codegen::Extent extent = operation.context.extent_around(address);
  if (extent.is_known() && address + bytes > extent.end) {
    throw UserError(
        fmt::format("the device memory at {} has room for {} bytes, not {}", pointer, extent.end - address, bytes));
  }
  if (!extent.is_known() && !operation.context.device->holds(pointer) &&
      !operation.context.device->is_pinned(pointer)) {
    throw UserError(fmt::format("{} is not a device address", pointer), "acc_deviceptr gives that of present data.");
  }
  if (Entry* entry = operation.context.table.find_device(address)) operation.use(*entry);
  return address;
}

void copy_with_host(const Caller& caller, Direction direction, const void* device, const void* host, size_t bytes,
                    int async) {
  if (bytes == 0) return;
  const bool is_done = operate(caller, on_queue(async), [&](Operation& operation) {
    if (host == nullptr) throw UserError("the host address is null");
    transfer_bytes(operation, bytes_item(ACCTUNE_COPY, host, bytes), checked_address(operation, device, bytes),
                   direction);
  });
  if (direction == Direction::ToHost) std::swap(device, host);
  if (!is_done) std::memmove(const_cast<void*>(device), host, bytes);
}

void copy_on_device(const Caller& caller, void* to, const void* from, size_t bytes, int async) {
  if (bytes == 0 || to == from) return;
  const bool is_done = operate(caller, on_queue(async), [&](Operation& operation) {
    operation.queue.stream().copy(checked_address(operation, to, bytes), checked_address(operation, from, bytes),
                                  Bytes(bytes));
  });
  if (!is_done) std::memmove(to, from, bytes);
}

DeviceAddress require_present(Operation& operation, const void* data, size_t bytes) {
  const HostRange range{address_of(data), bytes};
  const Located place = operation.context.table.find(range);
  if (!place.is_whole) fail_not_present(operation, bytes_item(ACCTUNE_PRESENT, data, bytes), range);
  place.entry->expose();
  operation.use(*place.entry);
  return place.device;
}

void copy_between_devices(const Caller& caller, void* to, const void* from, size_t bytes, int to_number,
                          int from_number, int async) {
  guarded(caller, [&] {
    Context* destination = context_of(resolve_device(acc_device_current, to_number));
    Context* source = context_of(resolve_device(acc_device_current, from_number));
    if (source == nullptr) std::memmove(to, from, bytes);
    if (source == nullptr || bytes == 0) return;
    DeviceAddress address = 0;
    operate(
        *destination, caller, on_queue(acc_async_sync),
        [&](Operation& operation) { address = require_present(operation, to, bytes); }, Visit::Uncounted);
    // All the GPUs share one range of addresses.
    operate(*source, caller, on_queue(async), [&](Operation& operation) {
      operation.queue.stream().copy(address, require_present(operation, from, bytes), Bytes(bytes));
    });
  });
}

}  // namespace

void* acc_malloc(size_t bytes) {
  if (bytes == 0) return nullptr;
  DeviceAddress address = 0;
  const bool is_done = operate({__func__}, on_queue(acc_async_sync), [&](const Operation& operation) {
    try {
      MemoryPool::Block block = operation.context.allocate(Bytes(bytes));
      address = block.address();
      operation.context.allocations.emplace(address, Context::Allocation{std::move(block), Bytes(bytes)});
    } catch (const OutOfMemory&) {
      address = 0;
    }
  });
  return is_done ? pointer_to(address) : std::malloc(bytes);
}

void acc_free(void* data_dev) {
  if (data_dev == nullptr) return;
  const bool is_done = operate({__func__}, on_queue(acc_async_sync), [&](const Operation& operation) {
    // Any queue may be using it.
    operation.context.queues.wait_for_all();
    if (operation.context.allocations.erase(address_of(data_dev)) == 0) {
      throw UserError(
          fmt::format("{} did not come from acc_malloc on this device, or has been freed already", data_dev));
    }
  });
  if (!is_done) std::free(data_dev);
}

void acc_memcpy_to_device(void* data_dev_dest, const void* data_host_src, size_t bytes) {
  copy_with_host({__func__}, Direction::ToDevice, data_dev_dest, data_host_src, bytes, acc_async_sync);
}

void acc_memcpy_to_device_async(void* data_dev_dest, const void* data_host_src, size_t bytes, int async_arg) {
  copy_with_host({__func__}, Direction::ToDevice, data_dev_dest, data_host_src, bytes, async_arg);
}

void acc_memcpy_from_device(void* data_host_dest, const void* data_dev_src, size_t bytes) {
  copy_with_host({__func__}, Direction::ToHost, data_dev_src, data_host_dest, bytes, acc_async_sync);
}

void acc_memcpy_from_device_async(void* data_host_dest, const void* data_dev_src, size_t bytes, int async_arg) {
  copy_with_host({__func__}, Direction::ToHost, data_dev_src, data_host_dest, bytes, async_arg);
}

void acc_memcpy_device(void* data_dev_dest, const void* data_dev_src, size_t bytes) {
  copy_on_device({__func__}, data_dev_dest, data_dev_src, bytes, acc_async_sync);
}

void acc_memcpy_device_async(void* data_dev_dest, const void* data_dev_src, size_t bytes, int async_arg) {
  copy_on_device({__func__}, data_dev_dest, data_dev_src, bytes, async_arg);
}

void acc_memcpy_d2d(void* data_arg_dest, const void* data_arg_src, size_t bytes, int dev_num_dest, int dev_num_src) {
  copy_between_devices({__func__}, data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src, acc_async_sync);
}

void acc_memcpy_d2d_async(void* data_arg_dest, const void* data_arg_src, size_t bytes, int dev_num_dest,
                          int dev_num_src, int async_arg_src) {
  copy_between_devices({__func__}, data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src, async_arg_src);
}
