// A view of the file system in which some files have other contents.
#pragma once

#include <filesystem>
#include <set>
#include <string_view>

namespace acctune::cli {

/// Under its root, a path leads to what it leads to outside, apart from the files that were replaced. The folders along
/// the paths that it was asked for are real, and all else in them is a symbolic link to the original. So ".." and the
/// user's own links stay in the mirror along those paths, and may lead out of it along others.
class Mirror {
 public:
  explicit Mirror(const std::filesystem::path& root) : root_(std::filesystem::absolute(root)) {}

  /// The counterpart of a file or folder that exists.
  std::filesystem::path reach(const std::filesystem::path& path);
  void replace(const std::filesystem::path& file, std::string_view bytes);

 private:
  std::filesystem::path counterpart(const std::filesystem::path& path) const;
  /// `folder` is canonical, and its parent is open.
  void open(const std::filesystem::path& folder);

  std::filesystem::path root_;
  std::set<std::filesystem::path> open_folders_;
};

}  // namespace acctune::cli
