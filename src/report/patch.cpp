#include <algorithm>

#include <fmt/core.h>

#include "report/paths.h"
#include "report/write_back.h"
#include "support/files.h"
#include "support/process.h"

namespace acctune::report {
namespace {

namespace fs = std::filesystem;

/// patch and git both read a name with spaces or stranger bytes as a C string.
std::string quoted_name(const std::string& name) {
  std::string escaped;
  for (const unsigned char letter : name) {
    const bool is_plain = letter >= ' ' && letter != '"' && letter != '\\';
    escaped += is_plain ? std::string(1, static_cast<char>(letter)) : fmt::format("\\{:03o}", letter);
  }
  return escaped == name && name.find(' ') == std::string::npos ? name : '"' + escaped + '"';
}

std::string unified_diff(const RewrittenFile& file, const std::string& name) {
  const TemporaryFolder folder;
  write_file(folder.path() / "before", file.before);
  write_file(folder.path() / "after", file.after);
  const Outcome outcome = run({.arguments = {"diff", "--text", "--unified", "--label", quoted_name("a/" + name),
                                             "--label", quoted_name("b/" + name), "before", "after"},
                               .environment = {{"LC_ALL", "C"}},
                               .folder = folder.path()});
  if (outcome.exit_status != 1) throw UserError("diff failed: " + outcome.errors);
  return outcome.output;
}

}  // namespace

std::string to_patch(const Rewrite& rewrite) {
  std::vector<const RewrittenFile*> changed;
  std::vector<fs::path> paths;  // Without symbolic links, which patch refuses to follow.
  for (const RewrittenFile& file : rewrite.files) {
    if (file.after == file.before) continue;
    changed.push_back(&file);
    paths.push_back(fs::weakly_canonical(file.source.absolute_path));
  }

  std::string patch;
  fs::path root = fs::current_path();
  if (!std::ranges::all_of(paths, [&](const fs::path& path) { return lies_in(path, root); })) {
    root = common_folder(paths);
    patch = fmt::format("Apply in {}\n", quoted_name(root));
  }
  for (size_t index = 0; index < changed.size(); ++index) {
    patch += unified_diff(*changed[index], paths[index].lexically_relative(root));
  }
  return patch;
}

}  // namespace acctune::report
