#pragma once

#include <string>
#include <string_view>

namespace acctune::search {

/// A hash of one kernel's instructions, constants and shared memory in a cubin. Unlike texts often compile to the
/// same. For a binary that does not keep its kernels apart, it is `entry`.
std::string fingerprint_of(std::string_view binary, const std::string& entry);

}  // namespace acctune::search
