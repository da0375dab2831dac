#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "support/units.h"

namespace acctune::runtime {

/// Compiled kernels on disk, by the hash of their text and their compiler. Many processes may share the folder.
/// Trouble with it costs a warning and a compilation, and never the run.
class KernelCache {
 public:
  static constexpr Bytes kDefaultLimit{512U << 20U};

  /// ACCTUNE_CACHE, or else acctune under XDG_CACHE_HOME or ~/.cache. Empty, for no cache, if that variable is.
  static std::filesystem::path default_folder();

  KernelCache(std::filesystem::path folder, std::string compiler, Bytes limit = kDefaultLimit);

  std::optional<std::string> find(const std::string& source);
  void store(const std::string& source, const std::string& binary);

 private:
  bool is_usable();
  std::filesystem::path file_for(const std::string& source) const;
  void evict(const std::filesystem::path& shard) const;

  std::filesystem::path folder_;
  std::string compiler_;
  Bytes limit_;
  std::optional<bool> is_usable_;
};

}  // namespace acctune::runtime
