#include "runtime/device/thread_team.h"

#include <sched.h>

#include <utility>

namespace acctune::runtime {

int usable_processors() {
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return static_cast<int>(std::thread::hardware_concurrency());
}

ThreadTeam::ThreadTeam(int size) {
  for (int member = 1; member < size; ++member) threads_.emplace_back(&ThreadTeam::serve, this, member);
}

ThreadTeam::~ThreadTeam() {
  {
    const std::scoped_lock lock(mutex_);
    job_ = nullptr;
    ++round_;
  }
  started_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

void ThreadTeam::run(const std::function<void(int)>& job) {
  const std::scoped_lock turn(turn_);
  {
    const std::scoped_lock lock(mutex_);
    job_ = &job;
    working_ = size();
    ++round_;
  }
  started_.notify_all();
  work(0);
  std::unique_lock lock(mutex_);
  finished_.wait(lock, [&] { return working_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

void ThreadTeam::serve(int member) {
  for (std::uint64_t served = 0;; ++served) {
    {
      std::unique_lock lock(mutex_);
      started_.wait(lock, [&] { return round_ != served; });
      if (job_ == nullptr) return;
    }
    work(member);
  }
}

void ThreadTeam::work(int member) {
  std::exception_ptr failure;
  try {
    (*job_)(member);
  } catch (...) {
    failure = std::current_exception();
  }
  const std::scoped_lock lock(mutex_);
  if (failure) failure_ = failure;
  if (--working_ == 0) finished_.notify_one();
}

}  // namespace acctune::runtime
