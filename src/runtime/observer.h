// The seam through which the tuner watches a running program.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "codegen/scheduling.h"
#include "runtime/data/host_range.h"
#include "runtime/device/device.h"
#include "support/position.h"

namespace acctune::runtime {

struct ObservedLaunch {
  std::span<const std::string_view> modules;  ///< The serialised IR of all modules, in the order of registration;
  size_t home = 0;                            ///< the other two arguments of codegen::outline_region;
  size_t region = 0;
  size_t kernel = 0;             ///< and an index into the Outline's kernels.
  const codegen::Kernel& code;   ///< That kernel; its address is the same at every launch.
  codegen::Arguments arguments;  ///< A SharedScalar's `result` may be mapped host memory.
  const ir::Shape& shape;
  const ir::Schedule& schedule;
  bool tuned = false;  ///< The database gave the schedule.
  Device& device;
  Stream& stream;  ///< Idle, as are all the others, and free for the observer's copies.
  /// The device memory of every present-table entry, packed section and acc_malloc, in address order.
  /// Firstprivate copies and temporaries are known only by their arguments' extents.
  std::function<std::vector<codegen::Extent>()> allocations;
};

enum class Direction : std::uint8_t { ToDevice, ToHost };

/// One variable's copy, however it was chunked.
struct ObservedTransfer {
  Position position;  ///< Of the directive; empty for an API call.
  std::string_view name;
  Direction direction = Direction::ToDevice;
  Bytes bytes;
  HostRange host;  ///< From its first byte to its last; empty if it has rows.
};

struct RunTimes {
  /// From the first data, compute or wait operation to the end of the last, without the other two and
  /// without the time spent in before_launch and after_launch.
  Microseconds active{};
  Microseconds device_start{};
  Microseconds jit{};  ///< Reading IR and the database, generating code, compiling and loading.
};

/// Calls never overlap. An exception from one ends the program with its message.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Asked once. If true, each launch runs alone and is timed. If false, launches are neither reported nor slowed.
  virtual bool watches_launches() const = 0;
  /// Asked once. If true, all the program's device data lies where Device::allocate_at can put it again.
  virtual bool needs_fixed_addresses() const = 0;

  virtual void device_started(const DeviceInfo& device) = 0;
  /// Before each compute construct, with the active time so far. A status ends the program there.
  virtual std::optional<int> before_construct(Microseconds /*active*/) { return std::nullopt; }
  virtual void before_launch(const ObservedLaunch& launch) = 0;
  virtual void after_launch(const ObservedLaunch& launch, Microseconds device_time) = 0;
  /// Its time is measured only if launches are watched.
  virtual void transferred(const ObservedTransfer& transfer, Microseconds time) = 0;
  /// At exit, if a device was started and the runtime met no error.
  virtual void finished(const RunTimes& times) = 0;
};

/// Null unless the tuner started this process. It is defined in capture/.
std::unique_ptr<Observer> make_tuning_observer();

}  // namespace acctune::runtime
