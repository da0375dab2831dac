// The tuning database of the running program.
#pragma once

#include <filesystem>
#include <functional>

namespace acctune::runtime {

/// Calls `read` with the file, if there is one. A UserError becomes a warning, and the file is then not tried again,
/// since a locked one takes seconds to refuse.
void with_database(const std::function<void(const std::filesystem::path&)>& read);

}  // namespace acctune::runtime
