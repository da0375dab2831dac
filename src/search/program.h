// Runs the user's program under the tuner's observation.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "runtime/capture/profile.h"
#include "search/listener.h"
#include "search/observed.h"
#include "search/settings.h"

namespace acctune::search {

/// A build of the program, and the tuning database that it reads.
struct Version {
  std::string name;  ///< For the log.
  std::filesystem::path executable;
  std::filesystem::path database;  ///< Empty for none.
};

struct ProgramRun {
  Observed outcome;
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
  /// `launcher` goes before the program, if there is one. Each run gets a new folder in `scratch`.
  Runner(std::vector<Command> inputs, std::vector<std::string> launcher, const Settings& settings,
         std::filesystem::path scratch, Listener& listener);

  /// Runs it on each input in turn, and gives the sum of those runs; or else the first that failed.
  ProgramRun run(const Version& version, const runtime::ProfileRequest& request,
                 std::optional<Microseconds> timeout = {});

  /// The first run of an input decides where that and all later ones end. Whether any is ended early.
  bool cuts_runs() const;
  /// Sentences on what the runs leave unseen.
  std::vector<std::string> limitations() const;

 private:
  struct Input {
    Command command;
    bool has_run = false;
    std::optional<std::int64_t> constructs;  ///< After which it is ended.
    Microseconds active{};                   ///< That those take.
  };

  Command command_for(const Version& version, const Input& input, const std::filesystem::path& folder) const;
  ProgramRun run_first(const Version& version, runtime::ProfileRequest request);
  void read_profiles(const std::filesystem::path& folder, ProgramRun& run);
  std::filesystem::path new_folder();
  ProgramRun run_input(const Version& version, runtime::ProfileRequest request, std::optional<Microseconds> timeout);

  std::vector<Input> inputs_;
  std::vector<std::string> launcher_;
  const Settings& settings_;
  std::filesystem::path scratch_;
  Listener& listener_;
  int runs_ = 0;
  std::optional<int> rank_;  ///< The one that is watched, if the program has several.
};

}  // namespace acctune::search
