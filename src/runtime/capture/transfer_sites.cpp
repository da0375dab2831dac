#include "runtime/capture/transfer_sites.h"

#include <algorithm>
#include <utility>

namespace acctune::runtime {
namespace {

constexpr size_t kSamples = 256;
constexpr size_t kSampleBytes = 64;
constexpr size_t kMostRanges = 4096;

/// A hash of evenly spaced samples. It only decides what is advised, so it may miss a change.
size_t fingerprint(HostRange range) {
  const std::string_view bytes(reinterpret_cast<const char*>(range.begin), range.bytes);
  size_t hash = 0;
  for (size_t at = 0; at < bytes.size(); at += std::max(kSampleBytes, bytes.size() / kSamples))
    hash = hash * 31 + std::hash<std::string_view>()(bytes.substr(at, kSampleBytes));
  return hash;
}

}  // namespace

void TransferSites::add(const ObservedTransfer& transfer, Microseconds time) {
  const std::string& file = transfer.position.file.path();
  const std::string name(transfer.name);
  TransferSite& site = sites_
                           .try_emplace({file, transfer.position.line, name, transfer.direction}, file,
                                        transfer.position.line, name, transfer.direction)
                           .first->second;
  ++site.count;
  site.bytes += transfer.bytes;
  site.time += time;
  if (transfer.host.bytes != transfer.bytes.count()) return;
  if (last_contents_.size() > kMostRanges) last_contents_.clear();
  const size_t contents = fingerprint(transfer.host);
  const auto [last, is_new] = last_contents_.try_emplace({transfer.host.begin, transfer.host.bytes}, contents);
  if (!is_new && std::exchange(last->second, contents) == contents) site.repeated += transfer.bytes;
}

std::vector<TransferSite> TransferSites::sites() const {
  std::vector<TransferSite> all;
  all.reserve(sites_.size());
  for (const auto& [key, site] : sites_) all.push_back(site);
  return all;
}

}  // namespace acctune::runtime
