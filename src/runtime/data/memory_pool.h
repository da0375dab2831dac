#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "runtime/device/buffer.h"

namespace acctune::runtime {

/// Keeps freed memory for reuse, since the driver takes far longer to allocate than to launch. For one thread at a
/// time.
class MemoryPool {
  struct Return {
    MemoryPool* pool;
    size_t size;
    void operator()(std::byte* memory) const { pool->take_back(address_of(memory), size); }
  };

 public:
  /// 256-aligned memory that goes back to the pool with its owner. By then no stream may be using it.
  class Block {
   public:
    Block() = default;
    DeviceAddress address() const { return address_of(memory_.get()); }
    /// At least what was asked for.
    Bytes size() const { return Bytes(memory_ ? memory_.get_deleter().size : 0); }

   private:
    friend MemoryPool;
    Block(MemoryPool& pool, DeviceAddress address, size_t size) : memory_(pointer_to(address), {&pool, size}) {}

    std::unique_ptr<std::byte, Return> memory_;
  };

  enum class Source : std::uint8_t { Device, FixedAddresses, Mapped };

  MemoryPool(Device& device, Source source);

  /// Throws OutOfMemory.
  Block allocate(Bytes bytes);

  /// What the pool holds and has not lent.
  Bytes idle() const { return Bytes(held_ - lent_); }

  /// Gives the device back what it can.
  void trim();

 private:
  bool is_small(size_t size) const { return size <= granule_ / 2; }
  DeviceAddress take_small(size_t size);
  Block take_large(size_t size);
  void take_back(DeviceAddress address, size_t size);
  Buffer grow(size_t size);
  Buffer new_buffer(size_t size);

  Device& device_;
  Source source_;
  size_t granule_;
  size_t held_ = 0;
  size_t lent_ = 0;
  DeviceAddress next_fixed_ = kFixedAddresses;

  std::vector<Buffer> slabs_;  ///< Small blocks are cut from the last of these.
  size_t slab_used_ = 0;
  std::unordered_map<size_t, std::vector<DeviceAddress>> idle_small_;

  std::unordered_map<DeviceAddress, Buffer> lent_large_;
  std::multimap<size_t, Buffer> idle_large_;
};

}  // namespace acctune::runtime
