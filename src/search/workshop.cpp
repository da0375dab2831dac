#include "search/workshop.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "runtime/jit/kernel_cache.h"
#include "search/replay/comparer.h"
#include "search/roofline/probes.h"

namespace acctune::search {
namespace {

DeviceLimits higher_of(const DeviceLimits& left, const DeviceLimits& right) {
  return {std::max(left.copied_bytes, right.copied_bytes), std::max(left.read_bytes, right.read_bytes),
          std::max(left.single_operations, right.single_operations),
          std::max(left.double_operations, right.double_operations), std::min(left.launch, right.launch)};
}

}  // namespace

Workshop::Workshop(std::vector<Site> sites, const runtime::DeviceInfo& device, const std::filesystem::path& folder,
                   Listener& listener)
    : device_(device),
      listener_(listener),
      sites_(std::move(sites)),
      compiler_(folder, device.target, sites_),
      comparer_(compiler_.compile_text(comparer_source(device.target) + probe_source(device.target))) {
  for (const Site& site : sites_) {
    for (const int number : site.devices) stations_.emplace_back(site, number);
  }
  find_limits();
}

void Workshop::find_limits() {
  runtime::KernelCache cache(runtime::KernelCache::default_folder(),
                             fmt::format("the limits of {} with {}", device_.key.name, device_.driver));
  const std::string probes = probe_source(device_.target);
  const std::optional<std::string> stored = has_doubted_ ? std::nullopt : cache.find(probes);
  Reply reply = stored ? decode_reply(*stored)
                       : stations_.front().worker.ask(
                             MeasureLimits{device_.kind, device_.number, device_.target.processors, comparer_},
                             std::chrono::minutes(1));
  if (reply.verdict != database::Verdict::Verified) {
    listener_.log("the device's limits could not be measured: " + reply.detail);
    return;
  }
  if (limits_) reply.limits = higher_of(*limits_, reply.limits);
  if (!stored) cache.store(probes, encode(reply));
  limits_ = reply.limits;
  listener_.log(
      fmt::format("{} limits: copy {:.0f} GB/s, read {:.0f} GB/s, {:.0f} GFLOP/s single, {:.0f} double, launch "
                  "{:.2f} us",
                  stored ? "cached" : "measured", limits_->copied_bytes / 1e3, limits_->read_bytes / 1e3,
                  limits_->single_operations / 1e3, limits_->double_operations / 1e3, limits_->launch.count()));
}

void Workshop::doubt_limits() {
  if (!std::exchange(has_doubted_, true)) find_limits();
}

void Workshop::stop() {
  compiler_.abandon();
  for (Station& station : stations_) station.worker.stop();
}

}  // namespace acctune::search
