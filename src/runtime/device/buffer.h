#pragma once

#include <memory>

#include "runtime/device/device.h"

namespace acctune::runtime {

class OutOfMemory : public UserError {
 public:
  OutOfMemory(Device& device, Bytes wanted);
};

/// Owns one allocation. The constructors throw OutOfMemory.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Device& device, Bytes size, MemoryKind kind = MemoryKind::Device);
  /// See Device::allocate_at.
  Buffer(Device& device, DeviceAddress fixed_address, Bytes size);

  DeviceAddress address() const { return address_of(memory_.get()); }
  Bytes size() const { return memory_ ? size_ : Bytes(); }

 private:
  struct Release {
    Device* device;
    MemoryKind kind;
    void operator()(std::byte* memory) const { device->release(address_of(memory), kind); }
  };

  std::unique_ptr<std::byte, Release> memory_;
  Bytes size_;
};

}  // namespace acctune::runtime
