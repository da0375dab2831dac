#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

namespace acctune::runtime {

/// The environment variable's value, or `fallback` if it is unset or empty.
inline std::string environment(const char* name, std::string_view fallback = {}) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : std::string(fallback);
}

}  // namespace acctune::runtime
