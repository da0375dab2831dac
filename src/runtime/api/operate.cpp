#include "runtime/api/operate.h"

#include "runtime/data/mapping.h"
#include "runtime/diagnostics/faults.h"
#include "runtime/diagnostics/monitor.h"
#include "runtime/diagnostics/nvtx.h"

namespace acctune::runtime {
namespace {

/// Up to this size a global under `declare create` starts with the host's bytes, as programs that give it an
/// initialiser expect. A larger one starts as zeros.
constexpr size_t kMaxInitialisedGlobal = 1U << 20U;

void run(Context& context, const Caller& caller, int async, Work work) {
  Operation operation(context, caller, async);
  try {
    work(operation);
    operation.finish();
  } catch (const DeviceFault& fault) {
    fail_with(fault, context, caller);
  }
}

void map_declaration(Operation& operation, const Declaration& declared) {
  std::vector<Item> items = declared.items;
  for (Item& item : items) {
    if (item.action != ACCTUNE_CREATE || (item.flags & ACCTUNE_ZERO) != 0) continue;
    if (layout_of(item).range.bytes <= kMaxInitialisedGlobal) {
      item.action = ACCTUNE_COPYIN;
    } else {
      item.flags |= ACCTUNE_ZERO;
    }
  }
  enter(operation, items, Holder::Program);
  operation.queue.wait();
}

/// A library that is loaded later may bring more declarations, so every operation looks.
void map_declarations(Context& context) {
  for (size_t next = 0; (next = context.declarations_mapped) < declaration_count();) {
    const Declaration& declared = declaration(next);
    run(context, declared.caller, acc_async_sync, [&](Operation& operation) {
      if (context.declarations_mapped != next) return;
      monitor().reached(declared.caller);
      map_declaration(operation, declared);
      ++context.declarations_mapped;
    });
  }
}

void await(Operation& operation, const acctune_order& order) {
  if (order.wait_count < 0) operation.await_all();
  for (int index = 0; index < order.wait_count; ++index) operation.await(order.waits[index]);
}

/// A wait for another device's queues is done by the host. Returns whether the order has such a wait.
bool await_other_device(const Context& context, const Caller& caller, const acctune_order& order) {
  if (order.wait_device < 0 || order.wait_device == context.device->info().number) return false;
  if (Context* other = started_context(resolve_device(acc_device_current, order.wait_device))) {
    run(*other, caller, acc_async_sync, [&](Operation& operation) { await(operation, order); });
  }
  return true;
}

}  // namespace

void operate(Context& context, const Caller& caller, const acctune_order& order, Work work, Visit visit) {
  map_declarations(context);
  const NvtxRange range(caller);
  Monitor& watcher = monitor();
  const bool is_watched = watcher.is_on();
  if (is_watched) watcher.operation_began();
  if (is_watched && visit == Visit::Counted) watcher.reached(caller);
  const bool has_waited = await_other_device(context, caller, order);
  run(context, caller, order.async, [&](Operation& operation) {
    if (!has_waited) await(operation, order);
    work(operation);
  });
  if (is_watched) watcher.operation_ended();
}

bool operate(const Caller& caller, const acctune_order& order, Work work) noexcept {
  return guarded(caller, [&] {
    Context* context = context_of(current_device());
    if (context != nullptr) operate(*context, caller, order, work);
    return context != nullptr;
  });
}

bool inspect(const Caller& caller, Work work) noexcept {
  return guarded(caller, [&] {
    Context* context = context_of(current_device());
    if (context == nullptr) return false;
    map_declarations(*context);
    run(*context, caller, acc_async_sync, work);
    return true;
  });
}

void initialise(const Caller& caller, const DeviceChoice& choice) {
  choose_device(choice);
  inspect(caller, [](const Operation& operation) {
    const Monitor::Aside aside(&RunTimes::device_start);
    operation.context.device->prepare_transfers();
  });
}

void shut_down(const Caller& caller, acc_device_t type, std::optional<int> number) {
  const DeviceChoice choice = resolve_device(type, number);
  if (choice.type == acc_device_host) return;
  for_each_started_context([&](Context& context) {
    const DeviceInfo& info = context.device->info();
    if (info.kind != kind_of(choice.type) || (number && info.number != choice.number)) return;
    run(context, caller, acc_async_sync, [&](Operation&) { context.shut_down(); });
  });
}

}  // namespace acctune::runtime
