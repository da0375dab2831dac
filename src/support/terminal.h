// Text for a person's terminal.
#pragma once

#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>

namespace acctune {

/// The stream is a terminal that understands escape sequences.
bool is_terminal(std::FILE* stream);

/// That, and NO_COLOR is unset or empty.
bool uses_colour(std::FILE* stream);

enum class Colour : std::uint8_t { Red = 31, Green = 32 };

/// Colours each `word` in `text`, if the stream takes colour.
std::string highlighted(std::string text, std::string_view word, Colour colour, std::FILE* stream);

/// With control characters but tabs and line ends spelt out, as in \x1b, so that a user's text cannot steer a terminal.
std::string printable(std::string_view text);

}  // namespace acctune
