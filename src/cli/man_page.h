#pragma once

#include <string>
#include <string_view>

#include "cli/command_help.h"

namespace acctune::cli {

/// acctune(1), in roff.
std::string man_page(const CommandHelp& program, std::string_view version);

}  // namespace acctune::cli
