// Each shell's script only asks the program, so all complete alike and none falls behind.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "cli/command_help.h"

namespace acctune::cli {

enum class Shell : std::uint8_t { Bash, Zsh, Fish };

std::string_view completion_script(Shell shell);

/// The hidden command that those scripts run, with the words after "acctune" up to the cursor.
constexpr std::string_view kCompleteCommand = "complete-words";

/// A line for each way to finish the last word. With none, the shell offers file names.
std::string completions(const CommandHelp& program, std::span<const std::string> words);

}  // namespace acctune::cli
