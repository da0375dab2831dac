#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace acctune {

/// A program to run. No shell is involved, so arguments stay text.
struct Command {
  std::vector<std::string> arguments;                             ///< The first is the program, looked up on PATH.
  std::map<std::string, std::optional<std::string>> environment;  ///< Changes to ours; nullopt unsets.
  std::filesystem::path folder;                                   ///< Empty: our working folder.
  std::filesystem::path input = "/dev/null";                      ///< Empty: our standard input.
  bool capture_output = true;                                     ///< False: it writes to our streams.
  std::optional<std::chrono::milliseconds> timeout;               ///< It is killed after this long,
  const std::atomic<bool>* abandon = nullptr;                     ///< or as soon as this is true.
};

struct Outcome {
  int exit_status = 0;
  int signal = 0;  ///< The signal that ended it, or 0.
  bool timed_out = false;
  std::string output;
  std::string errors;

  bool succeeded() const { return exit_status == 0 && signal == 0; }
};

/// Runs the command to its end. Throws UserError if it cannot be started.
Outcome run(const Command& command);

}  // namespace acctune
