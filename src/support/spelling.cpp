#include "support/spelling.h"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <vector>

namespace acctune {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours, blind to case.
size_t edit_distance(std::string_view from, std::string_view to) {
  const auto same = [](unsigned char left, unsigned char right) { return std::tolower(left) == std::tolower(right); };
  std::vector<size_t> older;
  std::vector<size_t> previous;
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= from.size(); ++i) {
    older = previous;
    previous = row;
    row[0] = i;
    for (size_t j = 1; j <= to.size(); ++j) {
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + (same(from[i - 1], to[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same(from[i - 1], to[j - 2]) && same(from[i - 2], to[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string suggest_name(std::string_view word, std::span<const std::string_view> names) {
  std::string suggestion;
  size_t nearest = std::max<size_t>(word.size() / 3, 1) + 1;
  for (const std::string_view name : names) {
    if (const size_t distance = edit_distance(word, name); distance < nearest) {
      nearest = distance;
      suggestion = "did you mean '" + std::string(name) + "'?";
    }
  }
  return suggestion;
}

}  // namespace acctune
