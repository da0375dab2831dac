// The routines of openacc.h that choose and describe devices, and those of acctune.h.
#include <set>

#include "runtime/api/operate.h"
#include "runtime/device/cuda_driver.h"
#include "runtime/device/devices.h"
#include "runtime/diagnostics/trace.h"

using namespace acctune;
using namespace acctune::runtime;

namespace {

/// Nullopt if there is no such device.
std::optional<DeviceChoice> existing_device(int number, acc_device_t type) {
  if (type == acc_device_current) return current_device();
  if (number < 0 || number >= count_devices(type)) return std::nullopt;
  return DeviceChoice{resolve_type(type), number};
}

DeviceInfo describe(const DeviceChoice& choice) { return describe_device(kind_of(choice.type), choice.number); }

Bytes free_memory(const DeviceChoice& choice) {
  Context* context = context_of(choice);
  if (context == nullptr) return {};
  const std::scoped_lock lock(context->mutex);
  return context->free_memory();
}

const char* keep_forever(const std::string& text) {
  static auto& kept = *new std::set<std::string>;
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  return kept.insert(text).first->c_str();
}

bool is_on_gpu(const Caller& caller) {
  return guarded(caller, [] { return current_device().type == acc_device_nvidia; });
}

}  // namespace

int acc_get_num_devices(acc_device_t dev_type) {
  return guarded({__func__}, [&] { return count_devices(dev_type); });
}

void acc_set_device_type(acc_device_t dev_type) {
  guarded({__func__}, [&] { choose_device(resolve_device(dev_type, std::nullopt)); });
}

acc_device_t acc_get_device_type() {
  return guarded({__func__}, [] { return current_device().type; });
}

void acc_set_device_num(int dev_num, acc_device_t dev_type) {
  guarded({__func__}, [&] { choose_device(resolve_device(dev_type, dev_num)); });
}

int acc_get_device_num(acc_device_t dev_type) {
  return guarded({__func__},
                 [&] { return count_devices(dev_type) > 0 ? resolve_device(dev_type, std::nullopt).number : -1; });
}

size_t acc_get_property(int dev_num, acc_device_t dev_type, acc_device_property_t property) {
  return guarded({__func__}, [&]() -> size_t {
    const auto choice = existing_device(dev_num, dev_type);
    if (!choice) return 0;
    if (choice->type == acc_device_host) return property == acc_property_shared_memory_support ? 1 : 0;
    if (property == acc_property_memory) return describe(*choice).memory.count();
    return property == acc_property_free_memory ? free_memory(*choice).count() : 0;
  });
}

const char* acc_get_property_string(int dev_num, acc_device_t dev_type, acc_device_property_t property) {
  return guarded({__func__}, [&]() -> const char* {
    const auto choice = existing_device(dev_num, dev_type);
    if (!choice) return nullptr;
    const DeviceInfo info = describe(*choice);
    if (property == acc_property_name) return keep_forever(info.key.name);
    if (property == acc_property_vendor) return keep_forever(info.vendor);
    return property == acc_property_driver ? keep_forever(info.driver) : nullptr;
  });
}

void acc_init(acc_device_t dev_type) {
  const Caller caller{__func__};
  guarded(caller, [&] { initialise(caller, resolve_device(dev_type, std::nullopt)); });
}

void acc_init_device(int dev_num, acc_device_t dev_type) {
  const Caller caller{__func__};
  guarded(caller, [&] { initialise(caller, resolve_device(dev_type, dev_num)); });
}

void acc_shutdown(acc_device_t dev_type) {
  const Caller caller{__func__};
  guarded(caller, [&] { shut_down(caller, dev_type, std::nullopt); });
}

void acc_shutdown_device(int dev_num, acc_device_t dev_type) {
  const Caller caller{__func__};
  guarded(caller, [&] { shut_down(caller, dev_type, dev_num); });
}

// In a region that is offloaded, the compiler answers instead.
int acc_on_device(acc_device_t dev_type) { return static_cast<int>(dev_type == acc_device_host); }

void* acc_get_current_cuda_device() {
  const Caller caller{__func__};
  if (!is_on_gpu(caller)) return nullptr;
  return guarded(caller, [] {
    int device = 0;
    cuda::check(cuda::driver().cuDeviceGet(&device, current_device().number), "find the GPU");
    return reinterpret_cast<void*>(static_cast<std::intptr_t>(device));
  });
}

void* acc_get_current_cuda_context() {
  void* native = nullptr;
  inspect({__func__}, [&](const Operation& operation) { native = operation.context.device->native(); });
  return native;
}

int acctune_get_debug_global_level() {
  return guarded({__func__}, [] { return trace_level(); });
}

void acctune_set_debug_global_level(int level) {
  guarded({__func__}, [&] { set_trace_level(level); });
}

int cray_acc_get_debug_global_level() { return acctune_get_debug_global_level(); }
void cray_acc_set_debug_global_level(int level) { acctune_set_debug_global_level(level); }
