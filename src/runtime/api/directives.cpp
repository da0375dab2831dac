// The calls that front ends write in place of directives.
#include <utility>

#include "acctune/fortran.h"
#include "runtime/api/operate.h"
#include "runtime/data/mapping.h"
#include "runtime/data/presence.h"
#include "runtime/device/shared_library.h"
#include "runtime/diagnostics/monitor.h"
#include "runtime/ending.h"
#include "runtime/launch/compute.h"

using namespace acctune;
using namespace acctune::runtime;

namespace {

struct DataRegion {
  Context& context;
  Caller caller;
  int queue = acc_async_sync;
  std::vector<Claim> claims;
};

acctune_order order_or_none(const acctune_order* order) { return order != nullptr ? *order : on_queue(acc_async_sync); }

std::span<const Item> span_of(const Item* items, int count) { return {items, static_cast<size_t>(count)}; }

acc_device_t type_or_current(const char* name) {
  return name != nullptr ? device_type_named(name) : acc_device_current;
}

std::optional<int> optional_number(int has_number, int number) {
  return has_number != 0 ? std::optional(number) : std::nullopt;
}

}  // namespace

void acctune_register_module(acctune_module* module) {
  keep_loaded(module);  // Plans, present data and the profile point into it until the program ends.
  guarded({"start-up"}, [&] { register_module(*module); });
}

void acctune_declare(acctune_site* site, const Item* items, int count) {
  guarded({"declare directive", site}, [&] { add_declaration(*site, span_of(items, count)); });
}

void* acctune_data_begin(acctune_site* site, const Item* items, int count, const acctune_order* order) {
  DataRegion* region = nullptr;
  operate({"data region", site}, order_or_none(order), [&](Operation& operation) {
    operation.may_lag = true;
    region = new DataRegion{operation.context, operation.caller, operation.queue.number(),
                            enter(operation, span_of(items, count), Holder::DataRegion)};
  });
  return region;
}

void acctune_data_end(void** region) {
  const std::unique_ptr<DataRegion> ended(static_cast<DataRegion*>(std::exchange(*region, nullptr)));
  if (!ended) return;
  guarded(ended->caller, [&] {
    operate(
        ended->context, ended->caller, on_queue(ended->queue),
        [&](Operation& operation) {
          operation.may_lag = true;
          leave(operation, ended->claims);
        },
        Visit::Uncounted);
  });
}

void acctune_enter_data(acctune_site* site, const Item* items, int count, const acctune_order* order) {
  operate({"enter data directive", site}, order_or_none(order),
          [&](Operation& operation) { enter(operation, span_of(items, count), Holder::EnterData); });
}

void acctune_exit_data(acctune_site* site, const Item* items, int count, const acctune_order* order) {
  operate({"exit data directive", site}, order_or_none(order),
          [&](Operation& operation) { exit_data(operation, span_of(items, count)); });
}

void acctune_forget(acctune_site* site, const void* address, long bytes) {
  const Caller caller{"end of a procedure", site};
  if (guarded(caller, [] { return started_context(current_device()) != nullptr; }))
    inspect(caller,
            [&](Operation& operation) { forget(operation, {address_of(address), static_cast<size_t>(bytes)}); });
}

void acctune_fail(acctune_site* site, const char* message, const char* advice) {
  guarded({"compute region", site}, [&] { throw UserError(message, advice); });
}

void acctune_update(acctune_site* site, const Item* items, int count, const acctune_order* order) {
  operate({"update directive", site}, order_or_none(order),
          [&](Operation& operation) { update(operation, span_of(items, count)); });
}

void acctune_wait(acctune_site* site, const acctune_order* order) {
  acctune_order waits = order_or_none(order);
  if (waits.wait_count == 0) waits.wait_count = -1;
  operate({"wait directive", site}, waits, [](Operation&) {});
}

int acctune_compute(acctune_site* site, int region, const Item* items, int count, const acctune_argument* arguments,
                    const acctune_order* order) {
  guarded({"compute region", site}, [] {
    // The tuner runs only the beginning of a long program.
    const std::optional<int> status = monitor().is_on() ? monitor().before_construct() : std::nullopt;
    if (!status) return;
    acc_wait_all();
    std::exit(*status);
  });
  return static_cast<int>(operate({"compute region", site}, order_or_none(order), [&](Operation& operation) {
    compute(operation, region_at(*site, region), span_of(items, count), arguments);
  }));
}

void* acctune_use_device(acctune_site* site, const char* name, const volatile void* address,
                         const volatile void* inside, int if_present) {
  const HostAddress pointer = address_of(address);
  DeviceAddress translated = pointer;
  inspect({"host_data construct", site}, [&](Operation& operation) {
    if (pointer == 0) return;
    PresentTable& table = operation.context.table;
    Located place = inside != nullptr ? table.find_pointer(pointer, address_of(inside)) : Located();
    if (place.entry == nullptr) place = table.find_pointer(pointer, pointer);
    if (place.entry != nullptr) {
      place.entry->expose();
      translated = place.device;
    } else if (if_present == 0 && !operation.context.device->holds(pointer_to(pointer))) {
      fail_not_present(operation, {.name = name}, {pointer, 0});
    }
  });
  return pointer_to(translated);
}

void acctune_init(acctune_site* site, const char* device_type, int has_number, int number) {
  const Caller caller{"init directive", site};
  guarded(caller, [&] {
    initialise(caller, resolve_device(type_or_current(device_type), optional_number(has_number, number)));
  });
}

void acctune_shutdown(acctune_site* site, const char* device_type, int has_number, int number) {
  const Caller caller{"shutdown directive", site};
  guarded(caller, [&] { shut_down(caller, type_or_current(device_type), optional_number(has_number, number)); });
}

void acctune_set_device(acctune_site* site, const char* device_type, int has_number, int number) {
  guarded({"set directive", site},
          [&] { choose_device(resolve_device(type_or_current(device_type), optional_number(has_number, number))); });
}

void acctune_set_default_async(acctune_site* site, int queue) {
  guarded({"set directive", site}, [&] { set_default_async(queue); });
}
