#include "runtime/jit/kernel_cache.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include <fmt/core.h>

#include "runtime/diagnostics/trace.h"
#include "runtime/environment.h"
#include "support/files.h"
#include "support/hash.h"

namespace acctune::runtime {
namespace {

namespace fs = std::filesystem;

/// Entries are spread over folders by their first hexadecimal digit, so that a store looks at only a part of them.
constexpr size_t kShards = 16;
constexpr size_t kHashDigits = 32;

/// The cache holds code that the program will run, so no one else may be able to write to it.
void make_private_folder(const fs::path& folder) {
  std::error_code reported_below;
  fs::create_directories(folder.parent_path(), reported_below);
  struct stat status{};
  if ((::mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) || ::stat(folder.c_str(), &status) != 0) {
    throw UserError(fmt::format("cannot create {}: {}", folder.string(), std::generic_category().message(errno)));
  }
  if (status.st_uid != ::geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0) {
    throw UserError(fmt::format("other users can write to {}", folder.string()));
  }
}

void warn_of(const UserError& error) {
  warn_once({}, "compiled kernels are not kept for later runs",
            fmt::format("The cause: {}. Set ACCTUNE_CACHE to a folder of your own.", error.diagnostic().message));
}

/// Entries of another format have other names, and so are never read.
constexpr int kFormat = 2;

/// It covers the name, so that a whole entry in another's place counts as damaged.
std::string checksum(const fs::path& file, const std::string& binary) {
  return content_hash(file.filename().string() + binary);
}

}  // namespace

fs::path KernelCache::default_folder() {
  if (const char* named = std::getenv("ACCTUNE_CACHE")) return named;
  const std::string home = environment("HOME");
  const fs::path caches = environment("XDG_CACHE_HOME", home.empty() ? "" : home + "/.cache");
  return caches.empty() ? caches : caches / "acctune";
}

KernelCache::KernelCache(fs::path folder, std::string compiler, Bytes limit)
    : folder_(std::move(folder)), compiler_(std::move(compiler)), limit_(limit) {
  // The folder that a user names may be shared or hold other files. This one is ours alone.
  std::error_code no_working_folder;
  if (!folder_.empty()) folder_ = fs::absolute(folder_, no_working_folder) / fmt::format("kernels-{}", ::geteuid());
}

bool KernelCache::is_usable() {
  if (!is_usable_) {
    is_usable_ = !folder_.empty();
    try {
      if (*is_usable_) make_private_folder(folder_);
    } catch (const UserError& error) {
      is_usable_ = false;
      warn_of(error);
    }
  }
  return *is_usable_;
}

fs::path KernelCache::file_for(const std::string& source) const {
  const std::string name = content_hash(fmt::format("{} {}\n{}", kFormat, compiler_, source));
  return folder_ / name.substr(0, 1) / name;
}

std::optional<std::string> KernelCache::find(const std::string& source) {
  if (!is_usable()) return std::nullopt;
  const fs::path file = file_for(source);
  std::string bytes;
  try {
    bytes = read_file(file);
  } catch (const UserError&) {
    return std::nullopt;
  }
  std::string binary = bytes.substr(std::min(kHashDigits, bytes.size()));
  if (!bytes.starts_with(checksum(file, binary))) {
    warn_once({}, fmt::format("a damaged kernel in {} is compiled again", folder_.string()));
    return std::nullopt;
  }
  std::error_code read_only;
  fs::last_write_time(file, fs::file_time_type::clock::now(), read_only);  // Eviction goes by this date.
  return binary;
}

void KernelCache::store(const std::string& source, const std::string& binary) {
  if (!is_usable()) return;
  const fs::path file = file_for(source);
  try {
    make_private_folder(file.parent_path());
    write_file(file, checksum(file, binary) + binary);
    evict(file.parent_path());
  } catch (const UserError& error) {
    warn_of(error);
  }
}

void KernelCache::evict(const fs::path& shard) const {
  struct Stored {
    fs::file_time_type used;
    std::uintmax_t bytes;
    fs::path file;
  };
  std::vector<Stored> stored;
  // Other processes add and remove files meanwhile, so failures here mean nothing.
  std::error_code gone;
  for (fs::directory_iterator at(shard, gone); at != fs::directory_iterator(); at.increment(gone)) {
    const auto used = at->last_write_time(gone);
    const std::uintmax_t bytes = at->file_size(gone);
    if (!gone) stored.push_back({used, bytes, at->path()});
  }
  std::ranges::sort(stored, std::greater(), &Stored::used);
  std::uintmax_t total = 0;
  for (const Stored& each : stored) {
    total += each.bytes;
    if (total > limit_.count() / kShards) fs::remove(each.file, gone);
  }
}

}  // namespace acctune::runtime
