#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "directive/fortran_statements.h"

namespace acctune::cli {

/// The indices of the sources, each after those that define the modules it uses, and otherwise as they were given.
/// Throws UserError if modules use each other.
std::vector<size_t> module_order(std::span<const directive::FortranModules> sources);

/// Throws the error for a module that cannot be found, which names the file in `folders` that defines it.
[[noreturn]] void fail_for_missing(const directive::ModuleUse& use, std::span<const std::filesystem::path> folders);

}  // namespace acctune::cli
