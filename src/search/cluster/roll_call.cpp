#include "search/cluster/roll_call.h"

#include <algorithm>
#include <sstream>

#include <fmt/format.h>

#include "runtime/capture/profile.h"
#include "runtime/device/devices.h"
#include "search/replay/energy_meter.h"
#include "search/scratch.h"
#include "support/files.h"

namespace acctune::search {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kCallName = "call";

fs::path offer_file(const fs::path& scratch, int rank) { return scratch / fmt::format("rank-{}", rank); }

/// By a listing, since NFS remembers for a while that a name was missing.
bool is_listed(const fs::path& file) {
  std::error_code gone;
  const fs::directory_iterator entries(file.parent_path(), gone);
  return std::any_of(begin(entries), end(entries), [&](const fs::path& entry) { return entry == file; });
}

}  // namespace

std::vector<std::string> visible_gpus() {
  std::vector<std::string> gpus(runtime::device_count(runtime::DeviceKind::Nvidia));
  for (size_t gpu = 0; gpu < gpus.size(); ++gpu) gpus[gpu] = pci_address(static_cast<int>(gpu));
  return gpus;
}

void post_call(const fs::path& scratch) { write_file(scratch / kCallName, runtime::host_name()); }

std::optional<Call> newest_call(const fs::path& parent) {
  std::optional<Call> newest;
  auto newest_time = fs::file_time_type::min();
  for (const fs::path& folder : Scratch::all_in(parent)) {
    std::error_code gone;
    const fs::path file = folder / kCallName;
    const auto time = is_listed(file) ? fs::last_write_time(file, gone) : fs::file_time_type::min();
    try {
      if (time > newest_time) newest = {folder, read_file(file)};
      newest_time = std::max(newest_time, time);
    } catch (const UserError&) {
      continue;  // It was a dead run's, and rank 0 has just removed it.
    }
  }
  return newest;
}

void post_offer(const Call& call, int rank, const Offer& offer) {
  try {
    write_file(offer_file(call.folder, rank),
               fmt::format("{} {} {} {} {} {}", offer.door.host, offer.door.port, offer.door.secret, offer.host,
                           offer.processors, fmt::join(offer.gpus, " ")));
  } catch (const UserError&) {
    if (fs::exists(call.folder / kCallName)) throw;
  }
}

std::optional<Offer> find_offer(const fs::path& scratch, int rank) {
  if (!is_listed(offer_file(scratch, rank))) return std::nullopt;
  std::istringstream words(read_file(offer_file(scratch, rank)));
  Offer offer;
  words >> offer.door.host >> offer.door.port >> offer.door.secret >> offer.host >> offer.processors;
  for (std::string gpu; words >> gpu;) offer.gpus.push_back(gpu);
  return offer;
}

}  // namespace acctune::search
