#pragma once

#include <filesystem>
#include <string>

#include "cli/fortran/flags.h"

namespace acctune::cli {

/// What gfortran's preprocessor makes of the source. Unlike gfortran alone, it takes an indented `#ifdef`, as other
/// compilers do. `command` is the compiler with its flags. Throws UserError.
std::string preprocess(const std::filesystem::path& source, const FortranSettings& settings, Words command);

}  // namespace acctune::cli
