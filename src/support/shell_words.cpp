#include "support/shell_words.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "support/error.h"

namespace acctune {
namespace {

bool is_one_of(char letter, std::string_view letters) { return letters.find(letter) != std::string_view::npos; }

bool is_escaped(char next, char quote) { return quote == 0 || (quote == '"' && is_one_of(next, "\"\\$`")); }

std::string shell_word(const std::string& word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || is_one_of(letter, "_-+=/.,:@%");
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return text + '\'';
}

}  // namespace

std::vector<std::string> split_command(std::string_view line, Quoting quoting) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    const bool is_gap = quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0;
    if (!is_gap && !is_in_word) words.emplace_back();
    is_in_word = !is_gap;
    if (letter == '\\' && at + 1 < line.size() &&
        (quoting == Quoting::ResponseFile || is_escaped(line[at + 1], quote))) {
      words.back() += line[++at];
    } else if (is_one_of(letter, "\"'") && (quote == 0 || quote == letter)) {
      quote = quote == 0 ? letter : '\0';
    } else if (is_in_word) {
      words.back() += letter;
    }
  }
  if (quote != 0 && quoting == Quoting::Shell) throw UserError(fmt::format("a {} is not closed in: {}", quote, line));
  return words;
}

std::string join_command(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

}  // namespace acctune
