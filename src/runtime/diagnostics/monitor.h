#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/diagnostics/profile.h"

namespace acctune::runtime {

using Clock = std::chrono::steady_clock;

/// Keeps the run's times, and passes events on to the exit profile and the tuner's observer. Safe from many threads.
class Monitor {
 public:
  Monitor();

  /// Whether anyone listens. If not, callers need not report operations or transfers.
  bool is_on() const { return observer_ != nullptr || profile_.has_value(); }
  /// Each of these is then run alone, and timed.
  bool times_launches() const { return watches_launches_ || profile_.has_value(); }
  bool times_transfers() const { return times_launches(); }
  bool needs_fixed_addresses() const { return needs_fixed_addresses_; }

  /// Takes the time of a scope out of RunTimes::active, and adds it to another field if one is given.
  class Aside {
   public:
    explicit Aside(Microseconds RunTimes::* field = nullptr) : field_(field) {}
    Aside(const Aside&) = delete;
    Aside& operator=(const Aside&) = delete;
    ~Aside();

   private:
    Microseconds RunTimes::* field_;
    Clock::time_point start_ = Clock::now();
  };

  void device_started(const DeviceInfo& device);
  /// See Observer::before_construct.
  std::optional<int> before_construct();
  void operation_began();
  void operation_ended();
  void reached(const Caller& caller);
  void transferred(const Caller& caller, const ObservedTransfer& transfer, Microseconds time);
  /// `run` launches the kernel, waits for it, and gives its time.
  void watch_launch(const Caller& caller, const ObservedLaunch& launch, std::int64_t gangs, int threads,
                    const std::function<Microseconds()>& run);
  void finish();

 private:
  std::recursive_mutex mutex_;
  std::unique_ptr<Observer> observer_ = make_tuning_observer();
  bool watches_launches_ = observer_ != nullptr && observer_->watches_launches();
  bool needs_fixed_addresses_ = observer_ != nullptr && observer_->needs_fixed_addresses();
  std::optional<Profile> profile_;
  std::string devices_;
  RunTimes times_;
  std::optional<Clock::time_point> first_operation_;
  Microseconds aside_{};  ///< Since the first operation.
};

Monitor& monitor();

}  // namespace acctune::runtime
