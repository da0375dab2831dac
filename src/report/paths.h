#pragma once

#include <filesystem>
#include <span>
#include <vector>

namespace acctune::report {

bool lies_in(const std::filesystem::path& file, const std::filesystem::path& folder);

/// The deepest folder that holds all of the absolute paths, of which there must be some.
std::filesystem::path common_folder(std::span<const std::filesystem::path> files);

/// Distinct relative paths for copies of the files. A source keeps its bare name, and a header below its folder its
/// place beside it, so that the copy includes the copy. If two names would clash, the whole tree is mirrored.
std::vector<std::filesystem::path> names_of_copies(std::span<const std::filesystem::path> files);

}  // namespace acctune::report
