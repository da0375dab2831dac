#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "cli/build.h"
#include "support/files.h"

namespace acctune {

/// Builds `text` in `folder` as `acctune cc` would, and gives the path of what it built.
inline std::filesystem::path build_c_program(const TemporaryFolder& folder, std::string_view text,
                                             std::vector<std::string> flags = {}) {
  write_file(folder.path() / "source.c", text);
  cli::build_program({{folder.path() / "source.c"}, std::move(flags)}, folder.path() / "built");
  return folder.path() / "built";
}

}  // namespace acctune
