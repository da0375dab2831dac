// Which device each host thread uses, and the contexts of those that have been started.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "openacc.h"
#include "runtime/context.h"

namespace acctune::runtime {

struct DeviceChoice {
  acc_device_t type = acc_device_host;  ///< Host, nvidia or multicore.
  int number = 0;
};

/// A thread follows the main thread until it makes a choice of its own.
DeviceChoice current_device();

/// What a routine's arguments stand for; a negative number is the default. Throws UserError if there is no such device.
DeviceChoice resolve_device(acc_device_t type, std::optional<int> number);
void choose_device(const DeviceChoice& choice);

/// The same for the type alone, whether or not there is such a device.
acc_device_t resolve_type(acc_device_t type);
/// Takes a name as a device_type clause or ACC_DEVICE_TYPE gives it. Throws UserError.
acc_device_t device_type_named(std::string_view name);

int count_devices(acc_device_t type);
/// Not for the host.
DeviceKind kind_of(acc_device_t type);

/// Starts the device on first use. Null for the host.
Context* context_of(const DeviceChoice& choice);
/// Null if it has not been started.
Context* started_context(const DeviceChoice& choice);
void for_each_started_context(const std::function<void(Context&)>& visit);

}  // namespace acctune::runtime
