// The flags that build files hold for other OpenACC compilers: NVIDIA's, PGI's, Cray's and GCC's.
#pragma once

#include <optional>
#include <string>

#include "cli/compiler_arguments.h"

namespace acctune::cli {

/// If the flag's value is the next word, what joins them into one: "=" for `-tp zen2`, and nothing for `-h acc`.
std::optional<std::string> foreign_flag_joint(const std::string& flag);

/// Records what the flag asks of acctune, or returns false if it is the host compiler's.
/// Throws UserError for a request that can be neither honoured nor safely ignored.
bool take_foreign_flag(const std::string& flag, CompilerArguments& arguments);

}  // namespace acctune::cli
