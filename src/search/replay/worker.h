// Variants run in a process of their own, since a kernel that faults ruins its CUDA context and one that hangs can
// only be stopped with it.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include "search/replay/channel.h"
#include "search/replay/protocol.h"

namespace acctune::search {

/// The tuner's side.
class Worker {
 public:
  /// `command` starts a process that calls serve_replays().
  explicit Worker(std::vector<std::string> command) : command_(std::move(command)) {}
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  /// Starts the process if none runs. After a crash, or when `patience` runs out, the reply says so and none runs.
  Reply ask(const Request& request, Microseconds patience);
  bool is_running() const { return channel_.has_value(); }
  /// Frees all that it holds of the device. Returns the status that the process ended with.
  int stop();

 private:
  void start();

  std::vector<std::string> command_;
  pid_t process_ = 0;
  std::optional<Channel> channel_;
};

/// The worker's side: answers the requests on standard input until the tuner goes.
void serve_replays();

}  // namespace acctune::search
