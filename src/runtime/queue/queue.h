#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "runtime/data/host_range.h"
#include "runtime/data/memory_pool.h"
#include "runtime/device/launcher.h"

namespace acctune::runtime {

struct Plan;

/// An activity queue: a stream, and what the host has to do once the stream gets somewhere.
/// Only wait_unlocked() may be called without the context's lock.
class Queue {
 public:
  /// A count of the times that work has been added.
  using Position = std::uint64_t;

  /// `number` is an async argument; acc_async_sync is the queue of synchronous operations.
  Queue(Device& device, int number);

  int number() const { return number_; }
  bool is_synchronous() const;
  bool is_busy() const { return is_lent_ || finished_ != submitted_; }
  bool has_finished(Position position) const { return finished_ >= position; }
  /// Whether the host may leave a write to its own memory until the program waits for this queue.
  bool can_defer() const { return !is_synchronous() && !is_lent_ && device_.works_in_background(); }

  /// Whether all its unfinished work is launches that leave nothing for the host.
  bool holds_only_launches() const { return !is_lent_ && finished_ >= last_other_work_; }

  /// For adding work.
  Stream& stream();
  Launcher& launcher() { return launcher_; }
  void launch(const std::shared_ptr<const Plan>& plan, codegen::Arguments arguments);

  /// Keeps the block until the work so far is done, and then copies its first bytes to `destination`.
  void retire(MemoryPool::Block block, HostRange destination = {});
  bool will_write(const HostRange& range) const;
  Bytes retired_bytes() const { return retired_bytes_; }

  /// Later work waits for what `other` has been given so far.
  void join(Queue& other);

  void wait();
  /// Whether all its work is done; if so, this counts as a wait.
  bool test();
  /// A wait in three steps, so that other threads can use the device during the second.
  Position position() const { return submitted_; }
  void wait_unlocked() { stream_->synchronise(); }
  void note_finished(Position position);

  /// Hands the CUstream to the program, which may then add work and wait behind our back.
  void* lend();
  void adopt(void* native);

  /// The distinct kernels launched since it was last seen idle: those that a fault may come from.
  const std::vector<std::shared_ptr<const Plan>>& suspects() const { return suspects_; }

 private:
  struct Retired {
    Position position = 0;
    MemoryPool::Block block;
    HostRange destination;
  };
  struct Join {
    Position position = 0;
    Queue* other = nullptr;
    Position other_position = 0;
  };

  Device& device_;
  int number_;
  std::unique_ptr<Stream> stream_ = device_.make_stream();
  Launcher launcher_{device_, *stream_};
  std::unique_ptr<Event> marker_;
  bool is_lent_ = false;
  Position submitted_ = 0;
  Position finished_ = 0;
  Position last_other_work_ = 0;
  std::deque<Retired> retired_;
  Bytes retired_bytes_;
  std::deque<Join> joins_;
  std::vector<std::shared_ptr<const Plan>> suspects_;
};

}  // namespace acctune::runtime
