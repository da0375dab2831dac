#include "runtime/placement/flows.h"

#include <map>
#include <mutex>

#include "analysis/host_flow/placement.h"
#include "ir/host_flow.h"

namespace acctune::runtime {
namespace {

struct Flows {
  std::mutex mutex;
  std::multimap<std::string, acctune_flow*> by_key;
};

Flows& flows() {
  static auto& instance = *new Flows;
  return instance;
}

}  // namespace

void register_flow(acctune_flow& flow) {
  const std::scoped_lock lock(flows().mutex);
  if (flow.version <= ir::host::kSummaryVersion) flows().by_key.emplace(flow.key, &flow);
}

void forget_flow(acctune_flow& flow) {
  const std::scoped_lock lock(flows().mutex);
  std::erase_if(flows().by_key, [&](const auto& entry) { return entry.second == &flow; });
}

std::vector<acctune_flow*> registered_flows() {
  const std::scoped_lock lock(flows().mutex);
  std::vector<acctune_flow*> all;
  all.reserve(flows().by_key.size());
  for (const auto& [key, flow] : flows().by_key) all.push_back(flow);
  return all;
}

std::string program_key() {
  std::vector<std::string> keys;
  for (const acctune_flow* flow : registered_flows()) keys.emplace_back(flow->key);
  return analysis::placement_key(std::move(keys));
}

}  // namespace acctune::runtime
