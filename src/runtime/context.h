#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/data/present_table.h"
#include "runtime/launch/planner.h"
#include "runtime/placement/residence.h"
#include "runtime/queue/queues.h"

namespace acctune::runtime {

/// All that the runtime keeps for one started device. `mutex` guards the rest.
class Context {
 public:
  explicit Context(std::unique_ptr<Device> opened);

  /// Throws OutOfMemory only after the queues and any placement plan have given back what they hold.
  MemoryPool::Block allocate(Bytes bytes);
  MemoryPool::Block allocate_mapped(Bytes bytes);
  /// Counts the pool's idle memory as free.
  Bytes free_memory() const;

  /// The acc_malloc block or the entry that holds a device address; unknown if it is neither's.
  codegen::Extent extent_around(DeviceAddress address);
  /// Of every entry and acc_malloc block, in address order.
  std::vector<codegen::Extent> extents() const;

  /// Waits for all work, and frees all data but that of open data regions and globals.
  void shut_down();

  struct Allocation {
    MemoryPool::Block block;
    Bytes requested;
  };

  std::mutex mutex;
  std::unique_ptr<Device> device;
  MemoryPool pool;
  MemoryPool mapped_pool{*device, MemoryPool::Source::Mapped};
  PresentTable table;
  std::map<DeviceAddress, Allocation> allocations;  ///< From acc_malloc.
  Queues queues{*device};
  Planner planner{*device};
  Residence residence{*this};
  std::atomic<size_t> declarations_mapped = 0;
};

}  // namespace acctune::runtime
