#pragma once

#include <mutex>

#include "runtime/context.h"
#include "runtime/data/transfer_log.h"

namespace acctune::runtime {

/// One directive or library call at work on one device. It holds the context's lock, except while it waits.
class Operation {
  std::unique_lock<std::mutex> lock_;  // First, since the other members need it.

 public:
  /// `async` is an async argument.
  Operation(Context& device_context, const Caller& made_by, int async);

  /// Holds later work back until the queue with this wait argument has done what it has now.
  void await(int argument);
  void await_all();

  /// Records that this operation's queue has work on the entry.
  void use(Entry& entry);
  /// Holds later work back until other queues are done with the entry.
  void await_users(Entry& entry);

  /// Traces what is left, and waits unless the operation is asynchronous.
  void finish();

  Context& context;
  const Caller caller;
  Queue& queue;
  TransferLog log;
  /// The host can see nothing of its launches, so a placement plan may leave them queued.
  bool may_lag = false;

 private:
  void await(Queue& other);
  void wait_unlocked(Queue& awaited);
};

}  // namespace acctune::runtime
