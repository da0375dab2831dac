// A command as one line of text. Nothing here starts a shell or expands anything.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace acctune {

enum class Quoting : std::uint8_t {
  Shell,         ///< POSIX. An open quote is a UserError.
  ResponseFile,  ///< gcc's @file, where a backslash also works in single quotes.
};

/// Parts the line at white space that is not in quotes or after a backslash.
std::vector<std::string> split_command(std::string_view line, Quoting quoting = Quoting::Shell);

/// The reverse: a line that is safe to paste into a shell.
std::string join_command(std::span<const std::string> words);

}  // namespace acctune
