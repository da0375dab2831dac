#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace acctune::search {

/// The one private folder for all that a tuning run keeps for a while. While it lives it is TMPDIR, for child processes
/// too. It holds a lock, by which the next run knows and removes a folder whose owner was killed.
class Scratch {
 public:
  /// An empty `parent` means TMPDIR. Throws UserError.
  explicit Scratch(const std::filesystem::path& parent = {});
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  /// What TMPDIR was before.
  const std::optional<std::string>& outer() const { return outer_; }

  /// This user's in `parent`, of any host, dead or alive.
  static std::vector<std::filesystem::path> all_in(const std::filesystem::path& parent);

 private:
  std::filesystem::path path_;
  std::optional<std::string> outer_;
  int lock_ = -1;
};

}  // namespace acctune::search
