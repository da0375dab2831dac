#pragma once

#include <string>
#include <string_view>

namespace acctune {

/// 32 hexadecimal digits that are the same on every machine and in every release.
std::string content_hash(std::string_view bytes);

}  // namespace acctune
