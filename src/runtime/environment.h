#pragma once

#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace acctune::runtime {

using Variables = std::initializer_list<const char*>;

/// Those that turn on diagnostics, each with the names that other compilers have for it.
constexpr Variables kDebugVariables = {"ACCTUNE_DEBUG", "CRAY_ACC_DEBUG"};
constexpr Variables kNotifyVariables = {"NV_ACC_NOTIFY", "NVCOMPILER_ACC_NOTIFY", "PGI_ACC_NOTIFY", "ACC_NOTIFY"};
constexpr Variables kTimeVariables = {"ACCTUNE_TIME", "NV_ACC_TIME", "NVCOMPILER_ACC_TIME", "PGI_ACC_TIME"};
constexpr Variables kCheckVariables = {"ACCTUNE_CHECK"};

/// The environment variable's value, or `fallback` if it is unset or empty.
inline std::string environment(const char* name, std::string_view fallback = {}) {
  const char* value = std::getenv(name);
  return value != nullptr && *value != '\0' ? value : std::string(fallback);
}

/// The value of the first of these variables that is set. Throws UserError if that is not a number from 0 up.
std::optional<int> environment_number(Variables names);

/// Whether the first of these variables that is set is anything but 0, no, off or false.
bool environment_switch(Variables names);

/// In lower case, and without the blanks around it.
std::string folded(std::string_view word);

}  // namespace acctune::runtime
