#include "runtime/queue/queues.h"

#include <fmt/core.h>

#include "openacc.h"
#include "runtime/queue_name.h"

namespace acctune::runtime {
namespace {

thread_local int default_queue = kInitialQueue;

}  // namespace

Queue* Queues::find(int number) {
  const auto found = queues_.find(number);
  return found != queues_.end() ? &found->second : nullptr;
}

void Queues::wait_for_all() {
  for (auto& [number, queue] : queues_) queue.wait();
}

void Queues::settle(const HostRange& range) {
  for (auto& [number, queue] : queues_) {
    if (queue.will_write(range)) queue.wait();
  }
}

Bytes Queues::retired_bytes() const {
  Bytes total;
  for (const auto& [number, queue] : queues_) total += queue.retired_bytes();
  return total;
}

int default_async() { return default_queue; }
void set_default_async(int argument) { default_queue = resolve_async(argument); }

int resolve_async(int argument) {
  if (argument >= 0 || argument == acc_async_sync) return argument;
  if (argument == acc_async_noval) return default_queue;
  if (argument == acc_async_default) return kInitialQueue;
  throw UserError(fmt::format("{} is not a queue", argument),
                  "A queue is a number from 0 up, acc_async_noval, acc_async_default or acc_async_sync.");
}

}  // namespace acctune::runtime
