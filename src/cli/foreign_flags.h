// The flags that build files hold for other OpenACC compilers: NVIDIA's, PGI's, Cray's and GCC's.
#pragma once

#include <string>

#include "cli/compiler_arguments.h"

namespace acctune::cli {

/// Records what the flag asks of acctune, or returns false if it is the host compiler's.
/// Throws UserError for a request that can be neither honoured nor safely ignored.
bool take_foreign_flag(const std::string& flag, CompilerArguments& arguments);

}  // namespace acctune::cli
