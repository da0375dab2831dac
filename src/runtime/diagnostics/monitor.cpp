#include "runtime/diagnostics/monitor.h"

#include <cstdio>
#include <utility>

#include <fmt/core.h>

#include "runtime/device/devices.h"
#include "runtime/environment.h"

namespace acctune::runtime {

Monitor& monitor() {
  // Never destroyed: a program's static objects may use the device until the very end.
  static auto& instance = *new Monitor;
  return instance;
}

Monitor::Monitor() {
  if (environment_switch(kTimeVariables)) profile_.emplace();
}

Monitor::Aside::~Aside() {
  const Microseconds time = Clock::now() - start_;
  Monitor& owner = monitor();
  const std::scoped_lock lock(owner.mutex_);
  if (field_ != nullptr) owner.times_.*field_ += time;
  if (owner.first_operation_) owner.aside_ += time;
}

void Monitor::device_started(const DeviceInfo& device) {
  const std::scoped_lock lock(mutex_);
  if (!devices_.empty()) devices_ += " and ";
  devices_ += fmt::format("{} {} ({})", to_string(device.kind), device.number, device.key.name);
  if (observer_) observer_->device_started(device);
}

std::optional<int> Monitor::before_construct() {
  const std::scoped_lock lock(mutex_);
  if (!observer_) return std::nullopt;
  const Aside aside;
  return observer_->before_construct(times_.active);
}

void Monitor::operation_began() {
  const std::scoped_lock lock(mutex_);
  if (!first_operation_) first_operation_ = Clock::now();
}

void Monitor::operation_ended() {
  const std::scoped_lock lock(mutex_);
  times_.active = Clock::now() - *first_operation_ - aside_;
}

void Monitor::reached(const Caller& caller) {
  const std::scoped_lock lock(mutex_);
  if (profile_) profile_->reached(caller);
}

void Monitor::transferred(const Caller& caller, const ObservedTransfer& transfer, Microseconds time) {
  const std::scoped_lock lock(mutex_);
  if (profile_) profile_->transferred(caller, transfer.direction, transfer.bytes, time);
  if (observer_) observer_->transferred(transfer, time);
}

void Monitor::watch_launch(const Caller& caller, const ObservedLaunch& launch, std::int64_t gangs, int threads,
                           const std::function<Microseconds()>& run) {
  const auto tell_observer = [&](const auto& call) {
    const std::scoped_lock lock(mutex_);
    if (!watches_launches_ || !observer_) return;
    const Aside aside;
    call();
  };
  tell_observer([&] { observer_->before_launch(launch); });
  const Microseconds time = run();
  tell_observer([&] { observer_->after_launch(launch, time); });
  const std::scoped_lock lock(mutex_);
  if (profile_) profile_->launched(caller, launch.code, gangs, threads, time);
}

void Monitor::finish() {
  const std::scoped_lock lock(mutex_);
  if (profile_) std::fputs(profile_->render(devices_, times_).c_str(), stderr);
  if (observer_) std::exchange(observer_, nullptr)->finished(times_);
}

}  // namespace acctune::runtime
