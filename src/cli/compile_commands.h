// A program as its build system compiles it: from compile_commands.json, each file with its own flags.
#pragma once

#include <functional>

#include "cli/build.h"
#include "cli/words.h"

namespace acctune::cli {

/// `build` is that file or its folder. `chosen.files` picks the program's sources, or folders of them, from a project
/// with several programs; with none, all are taken. Throws UserError.
Sources read_compile_commands(const std::filesystem::path& build, const Sources& chosen);

using CompileFile =
    std::function<void(const std::filesystem::path& source, Words flags, const std::filesystem::path& object)>;

/// Compiles the C and C++ files that have flags of their own into `folder`, and returns what is left to build.
/// Fortran files are left, with all their flags, since their modules decide their order. Of those that
/// come more than once, only the first is left.
Sources compile_apart(const Sources& sources, const std::filesystem::path& folder, const CompileFile& compile_file);

/// As build_program, for sources with flags of their own.
void build_project(const Sources& sources, const std::filesystem::path& program, bool quiet);

}  // namespace acctune::cli
