#include "cli/mirror.h"

#include "support/files.h"

namespace acctune::cli {

namespace fs = std::filesystem;

fs::path Mirror::counterpart(const fs::path& path) const { return root_ / fs::absolute(path).relative_path(); }

void Mirror::open(const fs::path& folder) {
  if (!open_folders_.insert(folder).second) return;
  fs::remove(counterpart(folder));
  fs::create_directory(counterpart(folder));
  std::error_code unlisted;
  for (const fs::path& entry : fs::directory_iterator(folder, unlisted)) fs::create_symlink(entry, counterpart(entry));
}

fs::path Mirror::reach(const fs::path& path) {
  fs::path folder = "/";
  for (const fs::path& name : fs::absolute(path).relative_path()) {
    open(folder);
    const fs::path entry = folder / name;
    if (fs::is_symlink(entry)) {
      folder = fs::canonical(entry);
      fs::remove(counterpart(entry));
      fs::create_symlink(reach(folder), counterpart(entry));
      continue;
    }
    // One may be allowed to pass through a folder, but not to list it.
    if (!fs::exists(counterpart(entry))) fs::create_symlink(entry, counterpart(entry));
    if (name == "..") {
      folder = folder.parent_path();
    } else if (name != "." && !name.empty()) {
      folder = entry;
    }
  }
  return counterpart(path);
}

void Mirror::replace(const fs::path& file, std::string_view bytes) {
  const fs::path copy = reach(fs::canonical(file));
  fs::remove(copy);  // Writing through the link would change the original.
  write_file(copy, bytes);
}

}  // namespace acctune::cli
