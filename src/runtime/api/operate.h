// The frame around every directive and routine that works on a device.
#pragma once

#include <concepts>
#include <functional>

#include "runtime/ending.h"
#include "runtime/operation.h"
#include "runtime/selection.h"

namespace acctune::runtime {

/// A reference to something to do in an operation.
class Work {
 public:
  template <std::invocable<Operation&> Callable>
  Work(const Callable& callable)  // NOLINT(misc-explicit-constructor)
      : callable_(&callable),
        call_([](const void* held, Operation& operation) { (*static_cast<const Callable*>(held))(operation); }) {}

  void operator()(Operation& operation) const { call_(callable_, operation); }

 private:
  const void* callable_;
  void (*call_)(const void*, Operation&);
};

/// Whether the exit profile counts an operation as its directive being reached.
enum class Visit : std::uint8_t { Counted, Uncounted };

inline acctune_order on_queue(int async) { return {.async = async, .wait_device = -1}; }

/// Does the order's waits, then the work, and then waits unless the order is asynchronous.
void operate(Context& context, const Caller& caller, const acctune_order& order, Work work,
             Visit visit = Visit::Counted);

/// The same on the current device, ending the program on an error. Returns false, having done nothing, on the host.
bool operate(const Caller& caller, const acctune_order& order, Work work) noexcept;

/// For a question about the current device's data, which is no operation in the profile or in the run's time.
bool inspect(const Caller& caller, Work work) noexcept;

/// Starts the device, and pays for what its first operations would otherwise have to.
void initialise(const Caller& caller, const DeviceChoice& choice);
/// With no number, all the devices of the type.
void shut_down(const Caller& caller, acc_device_t type, std::optional<int> number);

}  // namespace acctune::runtime
