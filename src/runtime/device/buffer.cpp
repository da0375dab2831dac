#include "runtime/device/buffer.h"

#include <fmt/core.h>

namespace acctune::runtime {

OutOfMemory::OutOfMemory(Device& device, Bytes wanted)
    : UserError(fmt::format("out of device memory: {} bytes are needed, and {} of {} are free", wanted.count(),
                            device.free_memory().count(), device.info().memory.count())) {}

Buffer::Buffer(Device& device, Bytes size, MemoryKind kind)
    : memory_(pointer_to(device.allocate(size, kind)), {&device, kind}), size_(size) {
  if (!memory_) throw OutOfMemory(device, size);
}

Buffer::Buffer(Device& device, DeviceAddress fixed_address, Bytes size)
    : memory_(pointer_to(device.allocate_at(fixed_address, size)), {&device, MemoryKind::Device}), size_(size) {
  if (!memory_) throw OutOfMemory(device, size);
}

}  // namespace acctune::runtime
