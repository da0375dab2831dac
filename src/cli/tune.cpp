#include "cli/tune.h"

#include <algorithm>
#include <ctime>

#include <fmt/format.h>

#include "cli/installation.h"
#include "cli/tune_log.h"
#include "cli/tune_report.h"
#include "cli/tune_sources.h"
#include "cli/usage_error.h"
#include "report/render.h"
#include "runtime/device/devices.h"
#include "search/interruption.h"
#include "search/replay/worker.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;
using search::Finding;

void check_program(const TuneOptions& options) {
  if (options.executable.empty() == options.sources.files.empty()) {
    throw UsageError(options.executable.empty() ? "no sources to tune" : "give either sources or --exe, not both",
                     "see 'acctune tune --help'");
  }
  if (!options.executable.empty() && !options.sources.flags.empty()) {
    throw UsageError(fmt::format("'{}' has no use with --exe, which builds nothing", options.sources.flags[0]),
                     "the program's own arguments go after --");
  }
}

search::Settings settings_of(const TuneOptions& options) {
  search::Settings settings = search::load_settings(presets_folder(), options.config);
  settings.seed = options.seed.value_or(settings.seed);
  try {
    if (options.budget) settings.budget = search::parse_duration(*options.budget);
  } catch (const UserError& error) {
    throw UsageError("--budget: " + error.diagnostic().message);
  }
  return settings;
}

/// With "auto" the program chooses as it always does. Throws UserError if the device is missing.
decltype(Command::environment) device_variables(const std::string& device) {
  if (device == "auto") return {};
  const std::string type = device.substr(0, device.find(':'));
  const std::string number = device.substr(std::min(type.size() + 1, device.size()));
  const bool has_number =
      !number.empty() && number.size() < 5 && number.find_first_not_of("0123456789") == std::string::npos;
  if (device != "multicore" && device != "nvidia" && (type != "nvidia" || !has_number)) {
    throw UsageError(fmt::format("unknown device '{}'", device),
                     "the devices are auto, nvidia, nvidia:N and multicore");
  }
  if (type == "nvidia") runtime::describe_device(runtime::DeviceKind::Nvidia, has_number ? std::stoi(number) : 0);
  if (device == "nvidia") return {{"ACC_DEVICE_TYPE", type}};
  return {{"ACC_DEVICE_TYPE", type}, {"ACC_DEVICE_NUM", has_number ? number : "0"}};
}

std::vector<Command> inputs_of(const TuneOptions& options, const fs::path& scratch) {
  Command command{.arguments = options.program_arguments, .environment = device_variables(options.device)};
  if (fs::is_regular_file(options.input)) {
    command.input = options.input;
  } else if (!options.input.empty()) {  // A pipe can be read only once.
    command.input = scratch / "input";
    write_file(command.input, read_file(options.input));
  }
  std::vector<Command> inputs = {command};
  for (const std::vector<std::string>& arguments : options.more_arguments) {
    inputs.emplace_back(command).arguments = arguments;
  }
  return inputs;
}

std::string command_text(const TuneOptions& options) {
  std::vector<std::string> words(options.sources.files.begin(), options.sources.files.end());
  if (!options.executable.empty()) words.push_back(options.executable);
  words.insert(words.end(), options.sources.flags.begin(), options.sources.flags.end());
  if (options.executable.empty() && !options.program_arguments.empty()) words.emplace_back("--");
  words.insert(words.end(), options.program_arguments.begin(), options.program_arguments.end());
  if (!options.input.empty()) words.push_back("< " + options.input.string());
  for (const auto& more : options.more_arguments) words.push_back(fmt::format("(also {})", fmt::join(more, " ")));
  return fmt::format("{}", fmt::join(words, " "));
}

/// The nth holds each kernel's nth finalist and nth standard finalist, or else its baseline.
void keep_candidates(const std::vector<Finding>& findings, const TunedSources& sources, size_t count,
                     const fs::path& folder) {
  const auto nth = [](const Finding& finding, size_t rank, bool standard) {
    for (const search::Choice& choice : finding.finalists) {
      if ((choice.edits || !standard) && rank-- == 0) return choice;
    }
    return finding.baseline;
  };
  size_t most = 1;
  for (const Finding& finding : findings) most = std::max(most, finding.finalists.size());
  for (size_t rank = 0; rank < std::min(count, most); ++rank) {
    std::vector<Finding> candidate = findings;
    std::vector<database::Winner> winners;
    for (Finding& finding : candidate) {
      finding.standard = nth(finding, rank, true);
      winners.push_back(winner_of(finding, nth(finding, rank, false)));
    }
    const fs::path place = folder / std::to_string(rank + 1);
    make_folder(place);
    database::write_winners(place / "acctune.db", winners);
    report::write_copies(sources.rewrite(search::edits_of(candidate), {}), place);
  }
}

/// Each legal placement, with default schedules, in the folders after those that are there.
void keep_placements(const search::PlacementSearch& search, const TunedSources& sources, const fs::path& folder) {
  int rank = 1;
  for (const search::PlacementCandidate& candidate : search.candidates) {
    while (fs::exists(folder / std::to_string(rank))) ++rank;
    const fs::path place = folder / std::to_string(rank);
    make_folder(place);
    database::write_winners(place / "acctune.db", {&candidate.record, 1});
    report::write_copies(sources.rewrite({}, candidate.edits), place);
  }
}

/// Only folders that an earlier run made are removed.
void remove_old_candidates(const fs::path& folder) {
  for (int rank = 1; fs::exists(folder / std::to_string(rank) / "acctune.db"); ++rank) {
    fs::remove_all(folder / std::to_string(rank));
  }
}

database::Run run_of(const report::Report& report, const report::Rewrite& rewrite) {
  database::Run run{report.command, report.device, std::time(nullptr), report::to_json(report)};
  for (const report::RewrittenFile& file : rewrite.files) {
    run.sources.push_back({file.source, file.after == file.before ? "" : file.after});
  }
  return run;
}

class TuneCommand {
 public:
  explicit TuneCommand(const TuneOptions& options)
      : options_(options),
        job_{.settings = settings_of(options),
             .executable = options.executable.empty() ? fs::path() : fs::absolute(options.executable),
             .inputs = inputs_of(options, scratch_.path()),
             .worker_command = {own_executable(), std::string(kWorkerCommand)},
             .release = ACCTUNE_VERSION,
             .meet_sources = [this](const std::vector<ir::SourceFile>& files) { return meet(files); }},
        deadline_(job_.settings.budget),
        sources_(options.sources) {}

  void run() {
    if (sources_.can_build()) {
      job_.executable = sources_.build_original();
      job_.build_time = job_.settings.budget - deadline_.left();
    }
    const database::Database database(options_.database, database::Database::IfMissing::Create);
    make_folder(options_.out);
    const search::Tuning tuning = [&] {
      TuneLog log(options_.out / "tune.log", options_.verbose, deadline_);
      log.log(fmt::format("acctune {} tune {}; built in {:.2f} s", ACCTUNE_VERSION, command_text(options_),
                          search::seconds(job_.build_time)));
      return search::tune_program(job_, database, deadline_, log);
    }();
    hand_back(tuning, database);
  }

 private:
  search::Rebuild meet(const std::vector<ir::SourceFile>& files) {
    if (const auto obstacle = sources_.meet(files)) {
      if (sources_.can_build() || options_.write) throw UserError(*obstacle);
      notes_.push_back("There is no patch, since " + *obstacle + '.');
    } else if (!sources_.can_build()) {
      notes_.emplace_back(
          "The rewritten sources were not built: the times for directives are of their schedules, run from a "
          "database.");
    }
    if (!sources_.can_build()) return {};
    return [this](std::span<const ir::DirectiveEdits> edits, std::span<const ir::StatementEdit> placement) {
      return sources_.build_rewritten(edits, placement);
    };
  }

  void hand_back(const search::Tuning& tuning, const database::Database& database) const {
    const report::Rewrite rewrite = sources_.rewrite(search::edits_of(tuning.findings), tuning.confirmation.statements);
    report::Report report = report_of(tuning);
    report.command = command_text(options_);
    report.patch = report::to_patch(rewrite);
    report.notes.insert(report.notes.end(), notes_.begin(), notes_.end());
    for (const Diagnostic& note : rewrite.notes) {
      report.notes.push_back(fmt::format("{}: left as it is: {}", to_string(note.position), note.message));
    }
    report.tuning_time = job_.settings.budget - deadline_.left();

    database.add_run(run_of(report, rewrite));
    write_reports(report, options_.out);
    write_file(options_.out / "tuned.patch", report.patch);
    make_folder(options_.out / "tuned");
    report::write_copies(rewrite, options_.out / "tuned");
    remove_old_candidates(options_.out / "candidates");
    if (options_.keep_candidates) {
      keep_candidates(tuning.findings, sources_, job_.settings.finalists, options_.out / "candidates");
      keep_placements(tuning.placement, sources_, options_.out / "candidates");
    }
    fmt::print("{}", report::to_table(report));
    if (options_.write) report::write_in_place(rewrite);
    fmt::print("The schedules are in {}, and the report and the patch in {}.{}\n", options_.database.string(),
               options_.out.string(), options_.write && !report.patch.empty() ? " The sources were rewritten." : "");
  }

  const TuneOptions& options_;
  TemporaryFolder scratch_;
  search::TuningJob job_;
  search::Deadline deadline_;
  TunedSources sources_;
  std::vector<std::string> notes_;
};

}  // namespace

void tune(const TuneOptions& options) {
  check_program(options);
  search::catch_interruptions();
  TuneCommand(options).run();
}

void tune_worker() { search::serve_replays(); }

}  // namespace acctune::cli
