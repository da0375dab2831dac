// The routines of openacc.h that work on present data. On the host, all data is present and is its own copy.
#include "runtime/api/operate.h"
#include "runtime/data/mapping.h"
#include "runtime/data/presence.h"

using namespace acctune;
using namespace acctune::runtime;

namespace {

void* enter_bytes(const Caller& caller, int action, const void* data, size_t bytes, int async) {
  void* device = const_cast<void*>(data);
  operate(caller, on_queue(async), [&](Operation& operation) {
    const Item item = bytes_item(action, data, bytes);
    const Located place = enter(operation, {&item, 1}, Holder::EnterData).front().place;
    if (place.entry != nullptr) place.entry->expose();
    device = pointer_to(place.device);
  });
  return device;
}

void exit_item(const Caller& caller, const Item& item, int async) {
  operate(caller, on_queue(async), [&](Operation& operation) { exit_data(operation, {&item, 1}); });
}

void copy_out(const Caller& caller, void* data, size_t bytes, int flags, int async) {
  exit_item(caller, bytes_item(ACCTUNE_COPYOUT, data, bytes, flags), async);
}

void remove(const Caller& caller, const void* data, size_t bytes, int flags, int async) {
  exit_item(caller, bytes_item(ACCTUNE_DELETE, data, bytes, flags), async);
}

void update_bytes(const Caller& caller, int action, const void* data, size_t bytes, int async) {
  const Item item = bytes_item(action, data, bytes);
  operate(caller, on_queue(async), [&](Operation& operation) { update(operation, {&item, 1}); });
}

Item pointer_item(int action, void** pointer, int flags) {
  return {.action = action, .flags = flags, .base = pointer, .pointer = pointer};
}

void attach(const Caller& caller, void** pointer, int async) {
  const Item item = pointer_item(ACCTUNE_ATTACH, pointer, 0);
  operate(caller, on_queue(async), [&](Operation& operation) { enter(operation, {&item, 1}, Holder::EnterData); });
}

void detach(const Caller& caller, void** pointer, int flags, int async) {
  exit_item(caller, pointer_item(ACCTUNE_DETACH, pointer, flags), async);
}

constexpr int kSync = acc_async_sync;

}  // namespace

void* acc_copyin(const void* data_arg, size_t bytes) {
  return enter_bytes({__func__}, ACCTUNE_COPYIN, data_arg, bytes, kSync);
}
void acc_copyin_async(const void* data_arg, size_t bytes, int async_arg) {
  enter_bytes({__func__}, ACCTUNE_COPYIN, data_arg, bytes, async_arg);
}
void* acc_create(const void* data_arg, size_t bytes) {
  return enter_bytes({__func__}, ACCTUNE_CREATE, data_arg, bytes, kSync);
}
void acc_create_async(const void* data_arg, size_t bytes, int async_arg) {
  enter_bytes({__func__}, ACCTUNE_CREATE, data_arg, bytes, async_arg);
}
void* acc_pcopyin(const void* data_arg, size_t bytes) { return acc_copyin(data_arg, bytes); }
void* acc_present_or_copyin(const void* data_arg, size_t bytes) { return acc_copyin(data_arg, bytes); }
void* acc_pcreate(const void* data_arg, size_t bytes) { return acc_create(data_arg, bytes); }
void* acc_present_or_create(const void* data_arg, size_t bytes) { return acc_create(data_arg, bytes); }

void acc_copyout(void* data_arg, size_t bytes) { copy_out({__func__}, data_arg, bytes, 0, kSync); }
void acc_copyout_async(void* data_arg, size_t bytes, int async_arg) {
  copy_out({__func__}, data_arg, bytes, 0, async_arg);
}
void acc_copyout_finalize(void* data_arg, size_t bytes) {
  copy_out({__func__}, data_arg, bytes, ACCTUNE_FINALIZE, kSync);
}
void acc_copyout_finalize_async(void* data_arg, size_t bytes, int async_arg) {
  copy_out({__func__}, data_arg, bytes, ACCTUNE_FINALIZE, async_arg);
}

void acc_delete(const void* data_arg, size_t bytes) { remove({__func__}, data_arg, bytes, 0, kSync); }
void acc_delete_async(const void* data_arg, size_t bytes, int async_arg) {
  remove({__func__}, data_arg, bytes, 0, async_arg);
}
void acc_delete_finalize(const void* data_arg, size_t bytes) {
  remove({__func__}, data_arg, bytes, ACCTUNE_FINALIZE, kSync);
}
void acc_delete_finalize_async(const void* data_arg, size_t bytes, int async_arg) {
  remove({__func__}, data_arg, bytes, ACCTUNE_FINALIZE, async_arg);
}

void acc_update_device(const void* data_arg, size_t bytes) {
  update_bytes({__func__}, ACCTUNE_UPDATE_DEVICE, data_arg, bytes, kSync);
}
void acc_update_device_async(const void* data_arg, size_t bytes, int async_arg) {
  update_bytes({__func__}, ACCTUNE_UPDATE_DEVICE, data_arg, bytes, async_arg);
}
void acc_update_self(void* data_arg, size_t bytes) {
  update_bytes({__func__}, ACCTUNE_UPDATE_SELF, data_arg, bytes, kSync);
}
void acc_update_self_async(void* data_arg, size_t bytes, int async_arg) {
  update_bytes({__func__}, ACCTUNE_UPDATE_SELF, data_arg, bytes, async_arg);
}

void acc_attach(void** ptr_addr) { attach({__func__}, ptr_addr, kSync); }
void acc_attach_async(void** ptr_addr, int async_arg) { attach({__func__}, ptr_addr, async_arg); }
void acc_detach(void** ptr_addr) { detach({__func__}, ptr_addr, 0, kSync); }
void acc_detach_async(void** ptr_addr, int async_arg) { detach({__func__}, ptr_addr, 0, async_arg); }
void acc_detach_finalize(void** ptr_addr) { detach({__func__}, ptr_addr, ACCTUNE_FINALIZE, kSync); }
void acc_detach_finalize_async(void** ptr_addr, int async_arg) {
  detach({__func__}, ptr_addr, ACCTUNE_FINALIZE, async_arg);
}

void acc_map_data(const void* data_arg, void* data_dev, size_t bytes) {
  operate({__func__}, on_queue(kSync), [&](Operation& operation) {
    const HostRange range{address_of(data_arg), bytes};
    if (data_arg == nullptr || data_dev == nullptr || bytes == 0)
      throw UserError("an address is null, or the size is 0");
    if (const Entry* present = operation.context.table.find(range).entry) {
      throw UserError(fmt::format("the data at {} is present already", data_arg), describe(*present));
    }
    Entry& entry = operation.context.table.insert({.host = range,
                                                   .device = {address_of(data_dev), address_of(data_dev) + bytes},
                                                   .base = range.begin,
                                                   .mapped_by = operation.caller,
                                                   .dynamic = 1,
                                                   .is_permanent = true});
    entry.expose();
    operation.log.counted("map", bytes_item(ACCTUNE_CREATE, data_arg, bytes), entry);
  });
}

void acc_unmap_data(const void* data_arg) {
  operate({__func__}, on_queue(kSync), [&](Operation& operation) {
    const Item item = bytes_item(ACCTUNE_DELETE, data_arg, 0);
    Entry* entry = operation.context.table.find({address_of(data_arg), 0}).entry;
    if (entry == nullptr)
      fail_not_present(operation, item, {address_of(data_arg), 0}, "Give it what acc_map_data was given.");
    if (entry->memory.address() != 0 || entry->host.begin != address_of(data_arg)) {
      throw UserError(fmt::format("acc_map_data did not map the data at {}", data_arg), describe(*entry));
    }
    if (entry->structured > 0) throw UserError("a data region still holds the data", describe(*entry));
    operation.log.counted("unmap", item, *entry);
    operation.context.table.remove(*entry);
  });
}

void* acc_deviceptr(const void* data_arg) {
  void* device = const_cast<void*>(data_arg);
  inspect({__func__}, [&](const Operation& operation) {
    const Located place = operation.context.table.find({address_of(data_arg), 0});
    if (place.entry != nullptr) place.entry->expose();
    device = pointer_to(place.device);
  });
  return device;
}

void* acc_hostptr(const void* data_dev) {
  void* host = const_cast<void*>(data_dev);
  inspect({__func__}, [&](const Operation& operation) {
    const Entry* entry = operation.context.table.find_device(address_of(data_dev));
    host = entry != nullptr ? pointer_to(host_address_in(*entry, address_of(data_dev))) : nullptr;
  });
  return host;
}

int acc_is_present(const void* data_arg, size_t bytes) {
  bool is_present = true;
  inspect({__func__}, [&](const Operation& operation) {
    is_present = operation.context.table.find({address_of(data_arg), bytes}).is_whole;
  });
  return static_cast<int>(is_present);
}
