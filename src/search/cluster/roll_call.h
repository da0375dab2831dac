// The ranks of a job find each other through files in rank 0's scratch folder, which is new for every run.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "search/cluster/door.h"

namespace acctune::search {

/// How long a rank waits for another to start. Network file systems may hide a new file for a minute.
constexpr std::chrono::minutes kRollCallPatience{3};

/// What a rank has to give.
struct Offer {
  DoorAddress door;
  std::string host;
  size_t processors = 1;
  std::vector<std::string> gpus;  ///< Their PCI addresses, by number.
};

struct Call {
  std::filesystem::path folder;
  std::string host;
};

/// The PCI addresses of the GPUs that this process sees.
std::vector<std::string> visible_gpus();

void post_call(const std::filesystem::path& scratch);
/// Of the scratch folders in `parent`.
std::optional<Call> newest_call(const std::filesystem::path& parent);

/// It is dropped if the call's folder has gone.
void post_offer(const Call& call, int rank, const Offer& offer);
std::optional<Offer> find_offer(const std::filesystem::path& scratch, int rank);

}  // namespace acctune::search
