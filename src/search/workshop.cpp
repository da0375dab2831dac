#include "search/workshop.h"

#include <fmt/core.h>

#include "runtime/jit/kernel_cache.h"
#include "search/replay/comparer.h"
#include "search/roofline/probes.h"

namespace acctune::search {

Workshop::Workshop(std::vector<Site> sites, const runtime::DeviceInfo& device, const std::filesystem::path& folder,
                   Listener& listener)
    : sites_(std::move(sites)),
      compiler_(folder, device.target, sites_),
      comparer_(compiler_.compile_text(comparer_source(device.target) + probe_source(device.target))) {
  for (const Site& site : sites_) {
    for (const int number : site.devices) stations_.emplace_back(site, number);
  }
  find_limits(device, listener);
}

void Workshop::find_limits(const runtime::DeviceInfo& device, Listener& listener) {
  runtime::KernelCache cache(runtime::KernelCache::default_folder(),
                             fmt::format("the limits of {} with {}", device.key.name, device.driver));
  const std::string probes = probe_source(device.target);
  const std::optional<std::string> stored = cache.find(probes);
  const Reply reply = stored ? decode_reply(*stored)
                             : stations_.front().worker.ask(MeasureLimits{device.kind, device.number, comparer_},
                                                            std::chrono::minutes(1));
  if (reply.verdict != database::Verdict::Verified) {
    listener.log("there is no roofline, since the device's limits could not be measured: " + reply.detail);
    return;
  }
  if (!stored) cache.store(probes, encode(reply));
  limits_ = reply.limits;
  listener.log(
      fmt::format("{} limits: copy {:.0f} GB/s, read {:.0f} GB/s, {:.0f} GFLOP/s single, {:.0f} double, launch "
                  "{:.2f} us",
                  stored ? "cached" : "measured", limits_->copied_bytes / 1e3, limits_->read_bytes / 1e3,
                  limits_->single_operations / 1e3, limits_->double_operations / 1e3, limits_->launch.count()));
}

void Workshop::stop() {
  compiler_.abandon();
  for (Station& station : stations_) station.worker.stop();
}

}  // namespace acctune::search
