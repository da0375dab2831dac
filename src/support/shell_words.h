// A command as one line of text. Nothing here starts a shell or expands anything.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace acctune {

/// Parts the line at white space, with a POSIX shell's quotes and backslashes. Throws UserError if a quote is open.
std::vector<std::string> split_command(std::string_view line);

/// The reverse: a line that is safe to paste into a shell.
std::string join_command(std::span<const std::string> words);

}  // namespace acctune
