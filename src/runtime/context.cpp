#include "runtime/context.h"

#include <algorithm>
#include <utility>

#include "runtime/diagnostics/monitor.h"

namespace acctune::runtime {
namespace {

/// How far the host may run ahead of the queues, in memory that they have yet to give back.
constexpr Bytes kMaxRetired{256U << 20U};

}  // namespace

Context::Context(std::unique_ptr<Device> opened)
    : device(std::move(opened)),
      pool(*device,
           monitor().needs_fixed_addresses() ? MemoryPool::Source::FixedAddresses : MemoryPool::Source::Device) {}

MemoryPool::Block Context::allocate(Bytes bytes) {
  if (queues.retired_bytes() > kMaxRetired) queues.wait_for_all();
  try {
    return pool.allocate(bytes);
  } catch (const OutOfMemory&) {
    residence.give_up({"an allocation"}, "its data does not fit in the device's memory");
    queues.wait_for_all();
    return pool.allocate(bytes);
  }
}

MemoryPool::Block Context::allocate_mapped(Bytes bytes) {
  if (queues.retired_bytes() > kMaxRetired) queues.wait_for_all();
  return mapped_pool.allocate(bytes);
}

Bytes Context::free_memory() const { return device->free_memory() + pool.idle(); }

codegen::Extent Context::extent_around(DeviceAddress address) {
  if (auto next = allocations.upper_bound(address); next != allocations.begin()) {
    const auto& [begin, allocation] = *std::prev(next);
    if (address - begin < allocation.requested.count()) return {begin, begin + allocation.requested.count()};
  }
  const Entry* entry = table.find_device(address);
  return entry != nullptr ? entry->device : codegen::Extent();
}

std::vector<codegen::Extent> Context::extents() const {
  std::vector<codegen::Extent> all;
  all.reserve(allocations.size() + table.entries().size());
  for (const auto& [begin, allocation] : allocations) all.push_back({begin, begin + allocation.requested.count()});
  for (const auto& [host, entry] : table.entries()) all.push_back(entry.device);
  std::ranges::sort(all, [](const auto& left, const auto& right) {
    return std::pair(left.begin, right.end) < std::pair(right.begin, left.end);
  });
  // What acc_map_data mapped may lie inside a block of acc_malloc.
  DeviceAddress covered = 0;
  std::erase_if(all, [&](const codegen::Extent& extent) {
    return extent.end <= std::exchange(covered, std::max(covered, extent.end));
  });
  return all;
}

void Context::shut_down() {
  queues.wait_for_all();
  std::vector<HostRange> dropped;
  for (const auto& [host, entry] : table.entries()) {
    const bool is_global = entry.is_permanent && entry.memory.address() != 0;
    if (entry.structured == 0 && !is_global) dropped.push_back(entry.host);
  }
  for (const HostRange& range : dropped) table.remove(*table.find(range).entry);
  allocations.clear();
  pool.trim();
  mapped_pool.trim();
}

}  // namespace acctune::runtime
