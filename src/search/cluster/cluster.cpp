#include "search/cluster/cluster.h"

#include <algorithm>
#include <set>
#include <thread>

#include <fmt/core.h>

#include "runtime/capture/profile.h"
#include "search/deadline.h"
#include "search/interruption.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;

Offer await_offer(const std::filesystem::path& scratch, int rank, const Deadline& deadline) {
  for (; !deadline.has_passed(); std::this_thread::sleep_for(20ms)) {
    throw_if_interrupted();
    if (std::optional<Offer> offer = find_offer(scratch, rank)) return std::move(*offer);
  }
  throw UserError(fmt::format("rank {} did not join the search", rank),
                  "Every rank must run the same command, and see the same folder as --out.");
}

}  // namespace

Cluster::Member::Member(int rank, Offer given)
    : name(fmt::format("rank {} on {}", rank, given.host)), offer(std::move(given)), control(enter(offer.door)) {}

void Cluster::Member::require_alive(int milliseconds) const {
  if (!control.has_news(std::chrono::milliseconds(milliseconds))) return;
  throw RankLost(name +
                 " has ended, so tuning stops; the finished trials are kept, and the next run goes on from them");
}

Cluster::Cluster(std::vector<std::string> worker_command, MoreGpus gpus, int ranks,
                 const std::filesystem::path& scratch)
    : worker_command_(std::move(worker_command)), gpus_(std::move(gpus)) {
  if (ranks > 1) post_call(scratch);
  const Deadline deadline(kRollCallPatience);
  for (int rank = 1; rank < ranks; ++rank) members_.emplace_back(rank, await_offer(scratch, rank, deadline));
}

Cluster::~Cluster() {
  for (const Member& member : members_) member.control.send("dismissed");
}

void Cluster::require_alive() const {
  for (const Member& member : members_) member.require_alive(0);
}

std::vector<Site> Cluster::sites(const runtime::DeviceInfo& device) const {
  std::vector<Site> sites = {local_site(worker_command_)};
  sites[0].devices = {device.number};
  const bool is_gpu = device.kind == runtime::DeviceKind::Nvidia;
  std::set<std::string> taken;
  const auto take_gpus = [&](Site& site, const std::string& host, const std::vector<std::string>& gpus) {
    for (const int own : site.devices) taken.insert(host + gpus.at(own));
    for (size_t gpu = 0; gpu < gpus.size() && (gpus_.all || site.devices.empty()); ++gpu) {
      if (taken.insert(host + gpus[gpu]).second) site.devices.push_back(static_cast<int>(gpu));
    }
  };
  if (is_gpu) std::ranges::remove_copy(gpus_.numbers, std::back_inserter(sites[0].devices), device.number);
  if (is_gpu && (gpus_.all || !members_.empty())) take_gpus(sites[0], runtime::host_name(), visible_gpus());

  for (const Member& member : members_) {
    Site& site = sites.emplace_back(Site{.name = member.name, .processors = member.offer.processors});
    site.require_alive = [&member](int milliseconds) { member.require_alive(milliseconds); };
    site.start = [&member] {
      member.require_alive(0);
      return Link{enter(member.offer.door)};
    };
    if (is_gpu) {
      take_gpus(site, member.offer.host, member.offer.gpus);
    } else {
      site.devices = {0};
    }
  }
  return sites;
}

}  // namespace acctune::search
