#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace acctune {

/// The file's bytes. Throws a UserError that names the file and the cause.
std::string read_file(const std::filesystem::path& path);

/// Replaces the file in one step, so that no reader and no crash finds it half written.
/// An existing file keeps its mode, and a symbolic link keeps pointing at it. Throws UserError.
void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A private folder under TMPDIR, removed with all it holds when this object goes.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(std::string_view prefix = "acctune");
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace acctune
