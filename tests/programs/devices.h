// The devices that whole programs are tested on, and how their output is judged.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "common/workspace.h"

namespace acctune::test {

enum class Device : std::uint8_t { Multicore, StandIn, Gpu };

std::string to_string(Device device);
Environment environment_for(Device device);
bool is_available(Device device);

/// The sources of a folder of the repository, sorted.
std::vector<std::filesystem::path> programs_in(const std::filesystem::path& folder);

/// The rest of the line that holds `label: `.
std::string header_line(const std::filesystem::path& program, const std::string& label);

Words words_of(const std::string& text);

/// Builds `source` as ./NAME.
Outcome build(const Workspace& workspace, const std::filesystem::path& source, const std::string& name,
              const Words& flags = {});

/// What the program prints when gcc ignores its directives.
std::string serial_output(const Workspace& workspace, const std::filesystem::path& source, const Words& arguments,
                          const Words& flags = {});

/// Runs ./NAME with the database. It must launch a kernel and print `expected`: text and integers exactly, and reals
/// to within two in their last digit.
testing::AssertionResult prints(const Workspace& workspace, const std::string& name, const Words& arguments,
                                const std::string& expected, const std::string& database = "");

}  // namespace acctune::test
