// A search over several GPUs and over the ranks of a job. Rank 0 does all that a lone tuner does, and the others only
// start workers for it. Captures and binaries pass through a folder that all of them see.
#pragma once

#include <deque>
#include <stdexcept>

#include "runtime/capture/rank.h"
#include "runtime/device/device.h"
#include "search/cluster/roll_call.h"
#include "search/replay/site.h"

namespace acctune::search {

/// Not a UserError, which callers may take for the failure of one step.
class RankLost : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The GPUs to search on beside the program's own. Without `all`, every other rank adds one.
struct MoreGpus {
  std::vector<int> numbers;
  bool all = false;
};

/// Rank 0's side.
class Cluster {
 public:
  /// Waits for the other ranks, if there are any. Throws UserError if one does not come.
  Cluster(std::vector<std::string> worker_command, MoreGpus gpus, int ranks, const std::filesystem::path& scratch);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  /// Dismisses them.
  ~Cluster();

  /// For a program that ran on `device`. No GPU is given twice: a rank that has none of its own only compiles.
  std::vector<Site> sites(const runtime::DeviceInfo& device) const;
  /// Throws RankLost if one has gone.
  void require_alive() const;

 private:
  struct Member {
    Member(int rank, Offer given);
    void require_alive(int milliseconds) const;

    std::string name;
    Offer offer;
    Channel control;
  };

  std::vector<std::string> worker_command_;
  MoreGpus gpus_;
  std::deque<Member> members_;
};

/// Another rank's side: finds rank 0's scratch folder in `parent`, and starts workers until it is dismissed.
/// Throws UserError if rank 0 does not come, or goes without a word.
void serve_rank_zero(const runtime::Rank& rank, const std::filesystem::path& parent,
                     const std::vector<std::string>& worker_command, bool offers_gpus);

}  // namespace acctune::search
