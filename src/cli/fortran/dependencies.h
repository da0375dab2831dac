#pragma once

#include <string>

#include "cli/words.h"

namespace acctune::cli {

/// Writes the rule for Make that -M and its kin ask for: to the file of -MF, or else beside the object for -MD and to
/// standard output for -M. The first of the prerequisites is the source.
void write_rule(const Words& dependency_flags, const std::string& object, const Words& modules,
                const Words& prerequisites);

}  // namespace acctune::cli
