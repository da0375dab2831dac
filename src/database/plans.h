// Placement plans are winners like any other: the key's region names the program, and the schedule is the plan.
#pragma once

#include <filesystem>

#include "database/records.h"

namespace acctune::database {

/// The key, the place and the schedule of each winner whose region begins with `prefix`. Reads as Winners does.
std::vector<Winner> read_plans(const std::filesystem::path& file, std::string_view prefix);

}  // namespace acctune::database
