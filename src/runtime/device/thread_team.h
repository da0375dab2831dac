#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace acctune::runtime {

/// The processors that this process may run on.
int usable_processors();

/// Threads that sleep between jobs, since starting them would cost as much as copying megabytes.
class ThreadTeam {
 public:
  /// The caller of run() is one of the `size` members.
  explicit ThreadTeam(int size);
  ThreadTeam(const ThreadTeam&) = delete;
  ThreadTeam& operator=(const ThreadTeam&) = delete;
  ~ThreadTeam();

  int size() const { return static_cast<int>(threads_.size()) + 1; }

  /// Has every member call `job` with its number, waits for all, and rethrows a failure. Callers take turns.
  void run(const std::function<void(int)>& job);

 private:
  void serve(int member);
  void work(int member);

  std::mutex turn_;
  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const std::function<void(int)>* job_ = nullptr;
  std::uint64_t round_ = 0;
  int working_ = 0;
  std::exception_ptr failure_;
  std::vector<std::thread> threads_;
};

}  // namespace acctune::runtime
