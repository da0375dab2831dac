#pragma once

#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace acctune::runtime {

/// The environment variable's value, or `fallback` if it is unset or empty.
inline std::string environment(const char* name, std::string_view fallback = {}) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : std::string(fallback);
}

/// The value of the first of these variables that is set. Throws UserError if that is not a number from 0 up.
std::optional<int> environment_number(std::initializer_list<const char*> names);

/// Whether the first of these variables that is set is anything but 0, no, off or false.
bool environment_switch(std::initializer_list<const char*> names);

/// In lower case, and without the blanks around it.
std::string folded(std::string_view word);

}  // namespace acctune::runtime
