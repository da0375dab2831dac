#include "runtime/operation.h"

#include <algorithm>

#include "runtime/diagnostics/trace.h"
#include "runtime/queue_name.h"

namespace acctune::runtime {

Operation::Operation(Context& device_context, const Caller& made_by, int async)
    : lock_(device_context.mutex),
      context(device_context),
      caller(made_by),
      queue(context.queues[resolve_async(async)]) {
  context.residence.meet(caller, queue);
}

void Operation::await(int argument) {
  const int number = resolve_async(argument);
  if (trace_level(Topic::Waits) > 0) {
    trace(fmt::format("Wait {}{} from {}", queue_name(number),
                      queue.is_synchronous() ? "" : " on " + queue_name(queue.number()), to_string(caller)));
  }
  if (Queue* other = context.queues.find(number)) await(*other);
}

void Operation::await_all() {
  if (trace_level(Topic::Waits) > 0) {
    trace(fmt::format("Wait all{} from {}", queue.is_synchronous() ? "" : " on " + queue_name(queue.number()),
                      to_string(caller)));
  }
  for (auto& [number, other] : context.queues) await(other);
}

void Operation::await(Queue& other) {
  if (queue.is_synchronous()) {
    wait_unlocked(other);
  } else {
    queue.join(other);
  }
}

void Operation::use(Entry& entry) {
  // Programs put synchronous regions inside `data async`, and get away with it where small copies are quick.
  // The other way round, the thread that made the data present may still be waiting for its copy.
  if (entry.sender != nullptr && entry.sender->is_synchronous() != queue.is_synchronous()) {
    if (!entry.sender->has_finished(entry.sent_at)) queue.join(*entry.sender);
    if (queue.is_synchronous()) entry.sender = nullptr;
  }
  if (std::ranges::find(entry.users, &queue) == entry.users.end()) entry.users.push_back(&queue);
}

void Operation::await_users(Entry& entry) {
  for (Queue* user : entry.users) queue.join(*user);
  entry.users.clear();
}

void Operation::finish() {
  log.flush(caller, queue.number());
  if (may_lag && context.residence.queues_launches() && queue.holds_only_launches()) return;
  if (queue.is_synchronous() || !context.device->works_in_background()) wait_unlocked(queue);
}

void Operation::wait_unlocked(Queue& awaited) {
  if (!awaited.is_busy()) return;
  awaited.launcher().submit();
  const Queue::Position position = awaited.position();
  lock_.unlock();
  try {
    awaited.wait_unlocked();
  } catch (...) {
    lock_.lock();
    throw;
  }
  lock_.lock();
  awaited.note_finished(position);
}

}  // namespace acctune::runtime
