#include "support/files.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>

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

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::error_code unresolved;
  const std::filesystem::path target = std::filesystem::weakly_canonical(path, unresolved);
  if (unresolved) fail("write", path, unresolved.value());

  static std::atomic<unsigned> drafts = 0;
  const std::string draft = fmt::format("{}.{}-{}.tmp", target.string(), ::getpid(), drafts++);
  const int file = ::open(draft.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) fail("write", path, errno);

  // What replaces a file must be on the disk first, or a power cut could leave neither.
  struct stat old{};
  bool written = write_all(file, bytes) &&
                 (::stat(target.c_str(), &old) != 0 || (::fchmod(file, old.st_mode) == 0 && ::fsync(file) == 0));
  written = ::close(file) == 0 && written;
  if (written && ::rename(draft.c_str(), target.c_str()) == 0) return;
  const int code = errno;
  ::unlink(draft.c_str());
  fail("write", path, code);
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
