// Variants are compiled and run in processes of their own. A kernel that faults ruins its CUDA context, one that hangs
// can only be stopped with it, and so can a compilation. NVRTC also scales far better over processes than threads.
#pragma once

#include <optional>
#include <span>

#include "search/deadline.h"
#include "search/replay/channel.h"
#include "search/replay/protocol.h"
#include "search/replay/site.h"

namespace acctune::search {

/// The tuner's side.
class Worker {
 public:
  explicit Worker(const Site& site) : site_(site) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// Starts the process if none runs. It must not be busy.
  void send(const Request& request, Microseconds patience);
  /// The reply, if it has come. After a crash, or when the patience has run out, it says so and no process runs.
  std::optional<Reply> poll();
  Reply await();
  Reply ask(const Request& request, Microseconds patience);

  const Site& site() const { return site_; }
  bool is_running() const { return channel_.has_value(); }
  bool is_busy() const { return deadline_.has_value(); }
  /// Frees all that it holds. Returns how it ended.
  std::string stop();

  /// Returns when one of those that are busy has news, or after a moment.
  static void wait_for_any(std::span<const Worker* const> workers);

 private:
  const Site& site_;
  pid_t process_ = 0;
  std::optional<Channel> channel_;
  Microseconds patience_{};
  std::optional<Deadline> deadline_;
};

/// The worker's side: answers the requests on standard input until the tuner goes.
void serve_requests();

}  // namespace acctune::search
