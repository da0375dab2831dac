#include "runtime/data/memory_pool.h"

#include <bit>

namespace acctune::runtime {
namespace {

constexpr size_t kAlignment = 256;
// Pinning is slow in proportion to size, and most mapped blocks hold one scalar.
constexpr size_t kMappedGranule = 128U << 10U;

/// There are four classes between one power of two and the next.
size_t size_class(size_t bytes) {
  return round_up(std::max<size_t>(bytes, 1), std::max(kAlignment, std::bit_floor(bytes) / 4));
}

}  // namespace

MemoryPool::MemoryPool(Device& device, Source source)
    : device_(device),
      source_(source),
      granule_(source == Source::Mapped ? kMappedGranule : kFixedAddressGranule.count()) {}

MemoryPool::Block MemoryPool::allocate(Bytes bytes) {
  if (bytes > device_.info().memory) throw OutOfMemory(device_, bytes);
  if (!is_small(bytes.count())) return take_large(round_up(bytes.count(), granule_));
  const size_t size = size_class(bytes.count());
  const DeviceAddress address = take_small(size);
  lent_ += size;
  return {*this, address, size};
}

DeviceAddress MemoryPool::take_small(size_t size) {
  if (auto& idle = idle_small_[size]; !idle.empty()) {
    const DeviceAddress address = idle.back();
    idle.pop_back();
    return address;
  }
  if (slabs_.empty() || slab_used_ + size > slabs_.back().size().count()) {
    slabs_.push_back(grow(2 * granule_));
    slab_used_ = 0;
  }
  slab_used_ += size;
  return slabs_.back().address() + slab_used_ - size;
}

MemoryPool::Block MemoryPool::take_large(size_t size) {
  const auto fit = idle_large_.lower_bound(size);
  const bool fits = fit != idle_large_.end() && fit->first <= size + size / 4;
  Buffer buffer = fits ? std::move(idle_large_.extract(fit).mapped()) : grow(size);
  Block block(*this, buffer.address(), buffer.size().count());
  lent_ += buffer.size().count();
  lent_large_.emplace(block.address(), std::move(buffer));
  return block;
}

void MemoryPool::take_back(DeviceAddress address, size_t size) {
  lent_ -= size;
  if (is_small(size)) {
    idle_small_[size].push_back(address);
    return;
  }
  Buffer buffer = std::move(lent_large_.extract(address).mapped());
  // Libraries in the same program allocate too, so the pool leaves them most of the device.
  if (idle().count() > device_.info().memory.count() / 4) {
    held_ -= size;
  } else {
    idle_large_.emplace(size, std::move(buffer));
  }
}

void MemoryPool::trim() {
  for (const auto& [size, buffer] : idle_large_) held_ -= size;
  idle_large_.clear();
  if (lent_ != 0) return;
  idle_small_.clear();
  slabs_.clear();
  held_ = 0;
}

Buffer MemoryPool::grow(size_t size) {
  Buffer buffer;
  try {
    buffer = new_buffer(size);
  } catch (const OutOfMemory&) {
    trim();
    buffer = new_buffer(size);
  }
  held_ += size;
  return buffer;
}

Buffer MemoryPool::new_buffer(size_t size) {
  if (source_ == Source::Mapped) return {device_, Bytes(size), MemoryKind::Mapped};
  if (source_ == Source::Device) return {device_, Bytes(size)};
  if (next_fixed_ + size > kFixedAddresses + kFixedAddressRange.count()) throw OutOfMemory(device_, Bytes(size));
  Buffer buffer(device_, next_fixed_, Bytes(size));
  next_fixed_ += size;
  return buffer;
}

}  // namespace acctune::runtime
