// The stand-in's environment variables are listed in README.md. They are read at each use, so a test can change them.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

namespace stand_in {

inline std::uint64_t number_setting(const char* name, std::uint64_t fallback) {
  const char* value = std::getenv(name);
  return value != nullptr ? std::strtoull(value, nullptr, 10) : fallback;
}

/// Whether the variable is set to a part of `text`, or to "threads=N" with this N.
inline bool selects(const char* name, std::string_view text, unsigned threads = 0) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return false;
  return value == "threads=" + std::to_string(threads) || text.find(value) != std::string_view::npos;
}

}  // namespace stand_in
