// Runs the user's program under the tuner's observation.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/capture/profile.h"
#include "search/listener.h"
#include "support/process.h"

namespace acctune::search {

/// A build of the program, and the tuning database that it reads.
struct Version {
  std::string name;  ///< For the log.
  std::filesystem::path executable;
  std::filesystem::path database;  ///< Empty for none.
};

struct ProgramRun {
  Outcome outcome;
  Microseconds wall{};
  std::optional<runtime::Profile> profile;  ///< Unset if it started no device or did not end in order.
  std::string profile_file;
};

/// Such as "exit status 3" or "the signal Segmentation fault".
std::string describe_end(const Outcome& outcome);

/// That, and the last lines of the standard error, for a message.
std::string describe_failure(const Outcome& outcome);

/// Throws UserError unless two runs of the untuned program ended alike.
void require_steady(const Outcome& first, const Outcome& later);

class Runner {
 public:
  /// Each of `inputs` has the arguments after the program's name, its input, and the variables that choose the device.
  /// Each run gets a new folder in `scratch`.
  Runner(std::vector<Command> inputs, std::filesystem::path scratch, Listener& listener);

  /// Runs it on each input in turn, and gives the sum of those runs; or else the first that failed.
  ProgramRun run(const Version& version, const runtime::ProfileRequest& request,
                 std::optional<Microseconds> timeout = {});

 private:
  std::filesystem::path new_folder();
  ProgramRun run_input(const Version& version, const runtime::ProfileRequest& request,
                       std::optional<Microseconds> timeout);

  std::vector<Command> inputs_;
  std::filesystem::path scratch_;
  Listener& listener_;
  int runs_ = 0;
};

}  // namespace acctune::search
