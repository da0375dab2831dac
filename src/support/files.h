#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace acctune {

/// The file's bytes. Throws a UserError that names the file and the cause.
std::string read_file(const std::filesystem::path& path);

/// Throws UserError unless the user may replace the file, or create it and the folders on the way to it.
void require_writable(const std::filesystem::path& path);

/// A file's next contents, written beside it. All that can fail for want of room or rights fails here, as a UserError.
class FileDraft {
 public:
  FileDraft(std::filesystem::path path, std::string_view bytes);
  FileDraft(const FileDraft&) = delete;
  FileDraft& operator=(const FileDraft&) = delete;
  ~FileDraft();

  /// Replaces the file in one step, so that no reader and no crash finds it half written. It keeps its mode and, where
  /// the user may keep that, its owner. A symbolic link keeps pointing at it; another hard link keeps the old bytes.
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path target_;
  std::string draft_;  ///< Empty once it is committed.
};

/// Removes the drafts of these files that processes left when they were killed.
void remove_abandoned_drafts(std::span<const std::filesystem::path> files);

/// Through a FileDraft, unless the path names a pipe or a device.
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
