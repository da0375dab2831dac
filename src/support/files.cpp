#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <tuple>

#include <fmt/core.h>

#include "support/error.h"

namespace acctune {
namespace {

[[noreturn]] void fail(std::string_view action, const std::filesystem::path& path, int code) {
  throw UserError(fmt::format("cannot {} {}: {}", action, path.string(), std::generic_category().message(code)));
}

bool write_all(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

}  // namespace

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) fail("read", path, errno);
  if (std::filesystem::is_directory(path)) fail("read", path, EISDIR);
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return std::move(bytes).str();
}

void require_writable(const std::filesystem::path& path) {
  std::error_code unresolved;
  std::filesystem::path place = std::filesystem::weakly_canonical(std::filesystem::absolute(path), unresolved);
  if (unresolved) fail("write", path, unresolved.value());
  if (::access(place.c_str(), W_OK) != 0 && errno != ENOENT) fail("write", path, errno);
  for (place = place.parent_path(); ::access(place.c_str(), W_OK) != 0; place = place.parent_path()) {
    if (errno != ENOENT) fail("write", path, errno);
  }
}

FileDraft::FileDraft(std::filesystem::path path, std::string_view bytes) : path_(std::move(path)) {
  require_writable(path_);
  target_ = std::filesystem::weakly_canonical(path_);
  static std::atomic<unsigned> drafts = 0;
  draft_ = fmt::format("{}.{}-{}.tmp", target_.string(), ::getpid(), drafts++);
  const int file = ::open(draft_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) fail("write", path_, errno);

  bool written = write_all(file, bytes);
  if (struct stat old{}; written && ::stat(target_.c_str(), &old) == 0) {
    // Only root may give a file away, but any member may keep its group.
    if (::fchown(file, old.st_uid, old.st_gid) != 0) std::ignore = ::fchown(file, ::geteuid(), old.st_gid);
    // What replaces a file must be on the disk first, or a power cut could leave neither.
    written = ::fchmod(file, old.st_mode) == 0 && ::fsync(file) == 0;
  }
  if (::close(file) == 0 && written) return;
  const int code = errno;
  ::unlink(draft_.c_str());
  fail("write", path_, code);
}

FileDraft::~FileDraft() {
  if (!draft_.empty()) ::unlink(draft_.c_str());
}

void FileDraft::commit() {
  if (::rename(draft_.c_str(), target_.c_str()) != 0) fail("write", path_, errno);
  draft_.clear();
}

void remove_abandoned_drafts(std::span<const std::filesystem::path> files) {
  namespace fs = std::filesystem;
  std::map<fs::path, std::set<fs::path>> names_by_folder;
  for (const fs::path& file : files) {
    const fs::path target = fs::weakly_canonical(file);
    names_by_folder[target.parent_path()].insert(target.filename());
  }
  std::error_code ignored;
  for (const auto& [folder, names] : names_by_folder) {
    for (const fs::path& entry : fs::directory_iterator(folder, ignored)) {
      if (entry.extension() != ".tmp" || !names.contains(entry.stem().stem())) continue;
      std::istringstream mark(entry.stem().extension());
      char separator = 0;
      pid_t writer = 0;
      unsigned number = 0;
      const bool is_draft = mark >> separator >> writer >> separator >> number && separator == '-' && mark.eof();
      if (is_draft && ::kill(writer, 0) != 0 && errno == ESRCH) fs::remove(entry, ignored);
    }
  }
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  if (std::error_code absent; !std::filesystem::is_other(path, absent)) {
    FileDraft(path, bytes).commit();
  } else if (!(std::ofstream(path, std::ios::binary) << bytes << std::flush)) {
    fail("write", path, errno);
  }
}

TemporaryFolder::TemporaryFolder(std::string_view prefix) {
  std::error_code error;
  const std::filesystem::path parent = std::filesystem::temp_directory_path(error);
  if (error) throw UserError("cannot use the folder that TMPDIR names: " + error.message());
  std::string pattern = parent / fmt::format("{}-XXXXXX", prefix);
  if (::mkdtemp(pattern.data()) == nullptr) fail("create", pattern, errno);
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace acctune
