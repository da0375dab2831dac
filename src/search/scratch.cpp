#include "search/scratch.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>

#include <fmt/core.h>

#include "runtime/capture/profile.h"
#include "support/error.h"

namespace acctune::search {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPrefix = "acctune-scratch-";
constexpr std::string_view kLockName = "lock";

/// Some network file systems keep a lock only within one host.
std::string prefix_of_host() { return fmt::format("{}{}-", kPrefix, runtime::host_name()); }

/// The lock goes last, so that a removal that is cut short is taken up again.
void remove_folder(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::path& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.filename() != kLockName) fs::remove_all(entry, ignored);
  }
  fs::remove_all(folder, ignored);
}

void remove_if_orphaned(const fs::path& folder) {
  const int lock = ::open((folder / kLockName).c_str(), O_RDWR | O_CLOEXEC);
  std::error_code gone;
  // With no lock, it is either being made or was never finished.
  const bool is_orphan = lock < 0 ? errno == ENOENT && fs::last_write_time(folder, gone) <
                                                           fs::file_time_type::clock::now() - std::chrono::minutes(1)
                                  : ::flock(lock, LOCK_EX | LOCK_NB) == 0;
  if (lock >= 0) ::close(lock);
  if (is_orphan) remove_folder(folder);
}

}  // namespace

std::vector<fs::path> Scratch::all_in(const fs::path& parent) {
  std::vector<fs::path> folders;
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(parent, absent)) {
    struct stat status{};
    if (entry.filename().string().starts_with(kPrefix) && ::lstat(entry.c_str(), &status) == 0 &&
        S_ISDIR(status.st_mode) && status.st_uid == ::geteuid())
      folders.push_back(entry);
  }
  return folders;
}

Scratch::Scratch(const fs::path& parent) {
  std::error_code error;
  const fs::path home = fs::absolute(parent.empty() ? fs::temp_directory_path(error) : parent / "", error);
  if (error) throw UserError("cannot use the folder that TMPDIR names: it is missing, or no folder");
  for (const fs::path& folder : all_in(home)) {
    if (folder.filename().string().starts_with(prefix_of_host())) remove_if_orphaned(folder);
  }

  std::string pattern = home / (prefix_of_host() + "XXXXXX");
  if (::mkdtemp(pattern.data()) == nullptr)
    throw UserError(
        fmt::format("cannot make a folder in {}: {}", home.string(), std::generic_category().message(errno)));
  path_ = pattern;
  // It gets its name only once it is held.
  const fs::path draft = path_ / "unlocked";
  lock_ = ::open(draft.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
  ::flock(lock_, LOCK_EX);
  fs::rename(draft, path_ / kLockName, error);

  if (const char* outer = std::getenv("TMPDIR")) outer_ = outer;
  ::setenv("TMPDIR", path_.c_str(), 1);
}

Scratch::~Scratch() {
  outer_ ? ::setenv("TMPDIR", outer_->c_str(), 1) : ::unsetenv("TMPDIR");
  ::close(lock_);  // Over NFS, an open file cannot be removed.
  remove_folder(path_);
}

}  // namespace acctune::search
