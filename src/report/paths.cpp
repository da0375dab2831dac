#include "report/paths.h"

#include <algorithm>
#include <set>

namespace acctune::report {
namespace {

namespace fs = std::filesystem;

bool is_header(const fs::path& file) {
  const std::string extension = file.extension();
  return extension.empty() || extension.starts_with(".h") || extension.starts_with(".in") || extension.ends_with("ipp");
}

fs::path short_name(const fs::path& file, std::span<const fs::path> files) {
  const auto includer = std::ranges::find_if(
      files, [&](const fs::path& source) { return !is_header(source) && lies_in(file, source.parent_path()); });
  return is_header(file) && includer != files.end() ? file.lexically_relative(includer->parent_path())
                                                    : file.filename();
}

}  // namespace

bool lies_in(const fs::path& file, const fs::path& folder) {
  return std::ranges::mismatch(folder, file).in1 == folder.end();
}

fs::path common_folder(std::span<const fs::path> files) {
  fs::path folder = files.front().parent_path();
  for (const fs::path& file : files) {
    while (!lies_in(file, folder)) folder = folder.parent_path();
  }
  return folder;
}

std::vector<fs::path> names_of_copies(std::span<const fs::path> files) {
  std::vector<fs::path> normal(files.size());
  std::ranges::transform(files, normal.begin(), &fs::path::lexically_normal);
  std::vector<fs::path> names(files.size());
  std::ranges::transform(normal, names.begin(), [&](const fs::path& file) { return short_name(file, normal); });
  if (std::set(names.begin(), names.end()).size() == names.size()) return names;

  const fs::path root = common_folder(normal);
  std::ranges::transform(normal, names.begin(), [&](const fs::path& file) { return file.lexically_relative(root); });
  return names;
}

}  // namespace acctune::report
