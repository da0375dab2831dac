#include "cli/tune.h"

#include <algorithm>
#include <ctime>
#include <ranges>

#include <fmt/format.h>

#include "cli/check_with.h"
#include "cli/installation.h"
#include "cli/setup_facts.h"
#include "cli/tune_log.h"
#include "cli/tune_report.h"
#include "cli/tune_sources.h"
#include "cli/usage_error.h"
#include "report/paths.h"
#include "report/render.h"
#include "search/interruption.h"
#include "search/replay/worker.h"
#include "search/scratch.h"
#include "support/shell_words.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;
using search::Finding;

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

/// Throws UserError if writing the results would replace or remove a source.
void require_sources_apart(const report::Rewrite& unchanged, const fs::path& out) {
  report::places_of_copies(unchanged, out / "tuned");
  std::error_code absent;
  const fs::path candidates = fs::canonical(out / "candidates", absent);
  for (const report::RewrittenFile& file : unchanged.files) {
    if (absent || !report::lies_in(fs::canonical(file.source.absolute_path), candidates)) continue;
    throw UserError(fmt::format("the source {} lies among the candidates, which each run replaces", file.source.path),
                    "choose another folder with --out");
  }
}

/// Throws UserError if no source could be replaced. Only the search shows which of them need be.
void require_a_writable_source(const report::Rewrite& unchanged) {
  for (const report::RewrittenFile& file : unchanged.files | std::views::reverse) {
    try {
      require_writable(file.source.absolute_path);
      return;
    } catch (const UserError&) {
      if (&file == &unchanged.files.front()) throw;
    }
  }
}

database::Run run_of(const report::Report& report, const report::Rewrite& rewrite) {
  database::Run run{report.command, report.device, std::time(nullptr), report::to_json(report)};
  for (const report::RewrittenFile& file : rewrite.files) {
    run.sources.push_back({file.source, file.after == file.before ? "" : file.after});
  }
  return run;
}

std::vector<std::string> worker_command() { return {own_executable(), std::string(kWorkerCommand)}; }

/// Other hosts see the folder for results, but not this one's TMPDIR.
fs::path scratch_parent(const TuneOptions& options, int ranks) {
  if (ranks == 1 && options.launcher.empty()) return {};
  make_folder(options.out);
  return options.out;
}

class TuneCommand {
 public:
  TuneCommand(const TuneOptions& options, const search::Settings& settings, int ranks)
      : options_(options),
        scratch_(scratch_parent(options, ranks)),
        cluster_(worker_command(), {listed_gpus(options.device), options.device == "nvidia:all"}, ranks,
                 scratch_.path()),
        job_{.settings = settings,
             .executable = executable_of(options),
             .inputs = inputs_of(options, scratch_.path()),
             .launcher = split_command(options.launcher),
             .scratch = scratch_.path(),
             .release = ACCTUNE_VERSION,
             .meet_sources = [this](const std::vector<ir::SourceFile>& files) { return meet(files); }},
        deadline_(job_.settings.budget),
        sources_(sources_of(options)) {
    // MPI keeps sockets in TMPDIR, which a network folder or a long path would break.
    for (Command& input : job_.inputs) {
      if (ranks > 1 || !job_.launcher.empty()) input.environment["TMPDIR"] = scratch_.outer();
    }
    // Another compiler's program cannot be ended early.
    if (!options.check_with.empty()) job_.settings.first = Microseconds::max();
  }

  void run() {
    try {
      tune_and_hand_back();
    } catch (const search::Interrupted&) {
      cluster_.require_alive();  // When one rank dies, the launcher signals the others.
      throw;
    } catch (const UserError&) {
      search::throw_if_interrupted();  // Ctrl-C also ends a compiler.
      throw;
    }
  }

 private:
  void tune_and_hand_back() {
    fmt::print(stderr, "The program will be run several times in this folder, so it must be safe to repeat.\n");
    if (sources_.can_build()) {
      sources_.meet({});  // Headers are known only once the program has run.
      require_sources_apart(sources_.rewrite({}, {}), options_.out);
      job_.executable = sources_.build_original();
      job_.build_time = job_.settings.budget - deadline_.left();
    }
    const database::Database database(options_.database, database::Database::IfMissing::Create);
    database.require_whole();
    make_folder(options_.out);
    for (const fs::path& result : {options_.database, options_.out / "tuned.patch", options_.out / "tuned" / "."})
      require_writable(result);
    const search::Tuning tuning = [&] {
      TuneLog log(options_.out / "tune.log", options_.verbose, deadline_);
      log.log(fmt::format("acctune {} tune {}; built in {:.2f} s", ACCTUNE_VERSION, command_text(options_),
                          search::seconds(job_.build_time)));
      return options_.check_with.empty() ? search::tune_program(job_, cluster_, database, deadline_, log)
                                         : tune_for_other_compiler(database, log);
    }();
    // A source that was edited meanwhile costs the patch, and nothing else.
    const std::optional<std::string> obstacle = sources_.check();
    if (obstacle) note_no_patch(*obstacle);
    hand_back(tuning, database);
    if (obstacle && options_.write) throw UserError("no source was rewritten, since " + *obstacle);
  }

  search::Tuning tune_for_other_compiler(const database::Database& database, search::Listener& listener) {
    OtherCompiler compiler(options_.check_with, sources_, job_, listener);
    job_.vetting_time = job_.settings.budget / 4;
    job_.vet_directives = [&](std::span<Finding> findings, std::vector<ir::StatementEdit>& placement) {
      compiler.vet(findings, placement, search::Deadline(job_.vetting_time));
    };
    search::Tuning tuning = search::tune_program(job_, cluster_, database, deadline_, listener);
    compiler.vet_confirmed(tuning);
    other_builds_ = compiler.builds();
    return tuning;
  }

  void note_no_patch(const std::string& obstacle) { notes_.push_back("There is no patch, since " + obstacle + '.'); }

  search::Rebuild meet(const std::vector<ir::SourceFile>& files) {
    if (const auto obstacle = sources_.meet(files)) {
      if (sources_.can_build() || options_.write) throw UserError(*obstacle);
      note_no_patch(*obstacle);
    } else if (!sources_.can_build()) {
      notes_.emplace_back(
          "The rewritten sources were not built: the times for directives are of their schedules, run from a "
          "database, and leave out any data directives of the patch.");
    }
    const report::Rewrite unchanged = sources_.rewrite({}, {});
    require_sources_apart(unchanged, options_.out);
    if (options_.write) require_a_writable_source(unchanged);
    if (!sources_.can_build()) return {};
    return [this](std::span<const ir::DirectiveEdits> edits, std::span<const ir::StatementEdit> placement) {
      return sources_.build_rewritten(edits, placement);
    };
  }

  void hand_back(const search::Tuning& tuning, const database::Database& database) const {
    const report::Rewrite rewrite = sources_.rewrite(search::edits_of(tuning.findings), tuning.confirmation.statements);
    report::Report report = report_of(tuning, sources_);
    report.command = command_text(options_);
    report.patch = report::to_patch(rewrite);
    report.setup = setup_facts(tuning.device, job_.settings);
    report.other_compiler = options_.check_with;
    report.other_builds = other_builds_;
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
    print_report(report);
    if (options_.write) report::write_in_place(rewrite);
    fmt::print("The schedules are in {}, and the report and the patch in {}.{}\n", options_.database.string(),
               options_.out.string(), options_.write && !report.patch.empty() ? " The sources were rewritten." : "");
  }

  const TuneOptions& options_;
  search::Scratch scratch_;
  search::Cluster cluster_;
  search::TuningJob job_;
  search::Deadline deadline_;
  TunedSources sources_;
  std::vector<std::string> notes_;
  std::vector<report::OtherBuild> other_builds_;
};

}  // namespace

void tune(const TuneOptions& options) {
  const search::Settings settings = settings_of(options);
  search::catch_interruptions();
  const TuneOptions whole = completed(options, settings.program);
  const runtime::Rank rank = runtime::own_rank().value_or(runtime::Rank());
  if (rank.count > 1 && !whole.launcher.empty()) {
    throw UsageError("--launcher cannot start a job from inside another",
                     "either start acctune once, with --launcher, or on several ranks without it");
  }
  if (!whole.check_with.empty() && settings.first.value_or(Microseconds::max()) != Microseconds::max())
    throw UsageError("--check-with needs whole runs, so it does not go with --first");
  if (rank.count > 1) runtime::leave_job();
  if (rank.number == 0) {
    TuneCommand(whole, settings, rank.count).run();
    return;
  }
  const search::Scratch scratch;
  search::serve_rank_zero(rank, whole.out, worker_command(), whole.device != "multicore");
}

void tune_worker() { search::serve_requests(); }

}  // namespace acctune::cli
