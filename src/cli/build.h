#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/compiler_arguments.h"

namespace acctune::cli {

/// A program as `tune` and `explain` are given it.
struct Sources {
  std::vector<std::filesystem::path> files;         ///< Sources, objects and archives.
  std::vector<std::string> flags;                   ///< -I, -D, -l, -L, -O, -std and so on, as gcc takes them.
  std::vector<std::vector<std::string>> own_flags;  ///< By file, if a build system gave them. See compile_apart.
};

/// The command line that builds the program, with no output named.
CompilerArguments arguments_for(const Sources& sources);

/// Builds the program as `acctune cc` or `c++` would, with -O2 and -lm as defaults. The compilers' warnings go to
/// standard error unless `quiet`. Throws UserError if it fails.
void build_program(const Sources& sources, const std::filesystem::path& program, bool quiet = false);

}  // namespace acctune::cli
