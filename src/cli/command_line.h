#pragma once

#include <string>
#include <vector>

namespace acctune::cli {

/// Carries out the command that the words after the program's name give, and returns the exit status:
/// 0 if it is done, 1 if the input or the run failed, 2 for wrong usage.
int run_command_line(const std::string& program, std::vector<std::string> words);

}  // namespace acctune::cli
