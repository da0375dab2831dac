#pragma once

#include <span>
#include <string>
#include <string_view>

namespace acctune {

/// "did you mean 'collapse'?" for the name nearest to a mistyped word, or empty if none is near.
std::string suggest_name(std::string_view word, std::span<const std::string_view> names);

}  // namespace acctune
