#include "support/terminal.h"

#include <unistd.h>

#include <cstdlib>

#include <fmt/core.h>

namespace acctune {
namespace {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

}  // namespace

bool is_terminal(std::FILE* stream) { return ::isatty(::fileno(stream)) != 0 && variable("TERM") != "dumb"; }

bool uses_colour(std::FILE* stream) { return is_terminal(stream) && variable("NO_COLOR").empty(); }

std::string highlighted(std::string text, std::string_view word, Colour colour, std::FILE* stream) {
  if (!uses_colour(stream)) return text;
  const std::string painted = fmt::format("\033[1;{}m{}\033[0m", static_cast<int>(colour), word);
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + painted.size())) {
    text.replace(at, word.size(), painted);
  }
  return text;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const unsigned char letter : text) {
    const bool is_control = (letter < ' ' && letter != '\n' && letter != '\t') || letter == 0x7f;
    shown += is_control ? fmt::format("\\x{:02x}", letter) : std::string(1, static_cast<char>(letter));
  }
  return shown;
}

}  // namespace acctune
