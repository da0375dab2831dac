// A placement plan as the database stores it: only choices. What they lead to is proven anew by whoever runs them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace acctune::analysis {

struct Placement {
  std::vector<size_t> scopes;  ///< Indices into candidate_scopes. A later one takes over from an earlier one.
  bool offloads = false;       ///< Host loops that only feed device data run on the device.
  bool keeps_scalars = false;  ///< The results of reductions stay on the device until the host reads them.
  bool queues = false;         ///< The host waits for a launch only when it needs something from it.
  bool replays = false;        ///< Launches that repeat are replayed as a graph.

  bool operator==(const Placement&) const = default;
};

/// Such as "scopes=0,2 offload queue". It is empty for the original placement.
std::string to_string(const Placement& placement);

/// Throws UserError on text that to_string could not have written.
Placement parse_placement(std::string_view text);

/// What the key of every plan's record begins with, where that of a schedule has its kernel's hash.
constexpr std::string_view kPlacementKeyPrefix = "placement-";

/// The key of a program's plans. `hashes` are the structural hashes of its summaries, in any order.
std::string placement_key(std::vector<std::string> hashes);

/// Whether all the summaries behind the key are of version 1.
bool is_first_version(std::string_view key);

}  // namespace acctune::analysis
