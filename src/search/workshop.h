#pragma once

#include <deque>
#include <string>

#include "search/compile_queue.h"
#include "search/listener.h"

namespace acctune::search {

/// The workers of one tuning run, and what they need on one kind of device.
class Workshop {
 public:
  struct Station {
    Station(const Site& site, int number) : worker(site), device(number) {}

    Worker worker;
    int device;
  };

  /// The first site is this process, and its first device is `device`. Files go into `folder`, which all must see.
  Workshop(std::vector<Site> sites, const runtime::DeviceInfo& device, const std::filesystem::path& folder,
           Listener& listener);

  /// Frees the devices, and the processors.
  void stop();

  CompileQueue& compiler() { return compiler_; }
  /// One for each device. Finalists race on the first.
  std::deque<Station>& stations() { return stations_; }
  const std::string& comparer() const { return comparer_; }  ///< See Open.
  /// From the kernel cache, or else measured now. Unset if that failed.
  const std::optional<DeviceLimits>& limits() const { return limits_; }

  /// A kernel has passed them, so the device may have been busy when they were measured. Measures them again, once in
  /// a run, and keeps the higher of each.
  void doubt_limits();

 private:
  void find_limits();

  runtime::DeviceInfo device_;
  Listener& listener_;
  std::vector<Site> sites_;
  CompileQueue compiler_;
  std::deque<Station> stations_;
  std::string comparer_;
  std::optional<DeviceLimits> limits_;
  bool has_doubted_ = false;
};

}  // namespace acctune::search
