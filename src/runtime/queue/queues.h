#pragma once

#include <map>

#include "runtime/queue/queue.h"

namespace acctune::runtime {

/// All the queues of one device. Host threads share them, the synchronous one too: so data that one thread finds
/// present has arrived before its kernels run, whichever thread sent it.
class Queues {
 public:
  explicit Queues(Device& device) : device_(device) {}

  /// Takes what resolve_async gives.
  Queue& operator[](int number) { return queues_.try_emplace(number, device_, number).first->second; }
  /// Null if it has never been used.
  Queue* find(int number);

  auto begin() { return queues_.begin(); }
  auto end() { return queues_.end(); }

  void wait_for_all();
  /// Completes deferred writes to the range, before the runtime reads or writes it.
  void settle(const HostRange& range);
  /// Memory that waits for a queue before it can be reused.
  Bytes retired_bytes() const;

 private:
  Device& device_;
  std::map<int, Queue> queues_;
};

/// This thread's acc-default-async-var.
int default_async();
void set_default_async(int argument);

/// The queue that an async or wait argument stands for. Throws UserError if it is no valid argument.
int resolve_async(int argument);

}  // namespace acctune::runtime
