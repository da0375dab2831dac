// A device with memory of its own, as both running programs and the tuner's measurements use it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "codegen/arguments.h"
#include "codegen/target.h"
#include "database/key.h"
#include "support/error.h"
#include "support/units.h"

namespace acctune::runtime {

using codegen::DeviceAddress;

enum class DeviceKind : std::uint8_t { Nvidia, Multicore };

struct DeviceInfo {
  DeviceKind kind = DeviceKind::Multicore;
  int number = 0;
  database::DeviceKey key;
  codegen::Target target;
  Bytes memory;
  std::string vendor;
  std::string driver;
  bool reaches_host_memory = false;  ///< Its kernels can use what malloc gives.
};

/// A kernel crashed. Any later call may throw this too, and the process cannot use the GPU again.
/// On the multicore device a crash is a signal instead.
class DeviceFault : public UserError {
 public:
  using UserError::UserError;
};

/// A kernel's entry point. It lives as long as its Program.
struct Function {
  void* handle = nullptr;
};

/// All zero on the multicore device.
struct KernelResources {
  int registers = 0;  ///< For each thread.
  Bytes shared;
  Bytes constant;
  Bytes local;  ///< For each thread: its stack and spilled registers.
};

/// A loaded binary.
class Program {
 public:
  virtual ~Program() = default;
  virtual Function function(const std::string& entry) = 0;
  virtual KernelResources resources(Function function) = 0;
};

/// A point in a stream.
class Event {
 public:
  virtual ~Event() = default;
  virtual bool has_passed() = 0;
  virtual void synchronise() = 0;
  /// Both events must be for Timing, and have passed.
  virtual Microseconds since(Event& start) = 0;
};

enum class EventUse : std::uint8_t { Ordering, Timing };

/// `count` runs of `width` bytes that lie `pitch` bytes apart.
struct DeviceRuns {
  DeviceAddress first = 0;
  size_t width = 0;
  size_t pitch = 0;
  size_t count = 1;
};

/// Fills or consumes one piece of some runs. `offset` counts as if there were no gaps between them.
/// Several threads may call it at once, for different pieces.
using PieceFunction = std::function<void(size_t offset, std::span<std::byte> piece)>;

/// Launches that a stream has captured.
class Graph {
 public:
  virtual ~Graph() = default;
  /// Adds them all to that stream.
  virtual void launch() const = 0;
};

/// Work that runs in order. Calls may return before it is done, so host memory must stay until synchronise().
class Stream {
 public:
  virtual ~Stream() = default;

  virtual void upload(DeviceAddress to, const void* from, Bytes bytes) = 0;
  virtual void download(void* to, DeviceAddress from, Bytes bytes) = 0;
  /// For data that is not in one piece on the host. These two return when they have made their last call.
  virtual void gather(const DeviceRuns& to, const PieceFunction& fill) = 0;
  virtual void scatter(const DeviceRuns& from, const PieceFunction& consume) = 0;
  virtual void copy(DeviceAddress to, DeviceAddress from, Bytes bytes) = 0;
  virtual void fill(DeviceAddress to, std::uint8_t value, Bytes bytes) = 0;
  /// `parameters` points at each of the entry's parameters, which are read before this returns.
  virtual void launch(Function function, std::int64_t gangs, int threads, void** parameters) = 0;
  /// Keeps the launches that `add` makes on the stream it is given, to run on this one later. Null, without calling it,
  /// on a device with no graphs.
  virtual std::unique_ptr<Graph> capture(const std::function<void(Stream&)>& /*add*/) { return nullptr; }

  virtual void record(Event& event) = 0;
  /// Later work waits for where the event was last recorded.
  virtual void wait(Event& event) = 0;
  virtual bool is_idle() = 0;
  virtual void synchronise() = 0;

  /// The CUstream, or null on a device that has none.
  virtual void* native() = 0;
  /// Goes on with a CUstream that the caller owns.
  virtual void adopt(void* native) = 0;
};

/// Device::allocate_at serves this range, in whole granules. Nothing else in a process lies there.
constexpr DeviceAddress kFixedAddresses = 0x2000'0000'0000;
constexpr Bytes kFixedAddressRange{std::uint64_t{1} << 40U};
constexpr Bytes kFixedAddressGranule{2U << 20U};

enum class MemoryKind : std::uint8_t {
  Device,
  Mapped,  ///< Pinned host memory that kernels reach at the same address. Slow to allocate.
};

/// Any thread may call a device. It must outlive its streams, events, programs and memory.
/// Failures are UserErrors.
class Device {
 public:
  virtual ~Device() = default;

  virtual const DeviceInfo& info() const = 0;
  /// False if a stream finishes each call's work before it returns.
  virtual bool works_in_background() const = 0;

  /// Uninitialised and 256-aligned; 0 if there is no room.
  virtual DeviceAddress allocate(Bytes bytes, MemoryKind kind) = 0;
  /// The same for device memory at a chosen address, so that another process can restore data that holds pointers.
  virtual DeviceAddress allocate_at(DeviceAddress address, Bytes bytes) = 0;
  /// No stream may still be using the memory.
  virtual void release(DeviceAddress address, MemoryKind kind) noexcept = 0;
  virtual Bytes free_memory() = 0;
  /// Whether the driver knows the address as device memory, whoever allocated it.
  virtual bool holds(const void* address) = 0;
  /// Whether it is host memory that a stream can copy without stopping the host.
  virtual bool is_pinned(const void* address) = 0;
  /// The CUcontext, or null on a device that has none.
  virtual void* native() = 0;

  virtual std::unique_ptr<Stream> make_stream() = 0;
  virtual std::unique_ptr<Event> make_event(EventUse use) = 0;
  /// Takes what compile() made for this device's target.
  virtual std::unique_ptr<Program> load(const std::string& binary) = 0;
  /// Gives threads a stack for recursive calls, whose depth the compiler cannot know. It costs much memory.
  virtual void allow_recursion() = 0;
  /// Pays now what the first large transfer would cost on top of the others.
  virtual void prepare_transfers() = 0;
};

inline DeviceAddress address_of(const volatile void* pointer) { return reinterpret_cast<DeviceAddress>(pointer); }
inline std::byte* pointer_to(DeviceAddress address) { return reinterpret_cast<std::byte*>(address); }

}  // namespace acctune::runtime
