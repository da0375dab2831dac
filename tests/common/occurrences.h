#pragma once

#include <string>
#include <string_view>

namespace acctune::test {

inline int occurrences(const std::string& text, std::string_view part) {
  int count = 0;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

}  // namespace acctune::test
