#include "cli/bench.h"

#include <algorithm>

#include <fmt/format.h>

#include "cli/tune_log.h"
#include "cli/tune_sources.h"
#include "database/database.h"
#include "report/render.h"
#include "report/speed_up.h"
#include "search/agreement.h"
#include "search/interruption.h"
#include "search/problem.h"
#include "search/program.h"
#include "search/statistics.h"
#include "support/shell_words.h"
#include "support/terminal.h"

namespace acctune::cli {
namespace {

namespace fs = std::filesystem;
using report::format_speed_up;
using report::format_time;
using runtime::LaunchGroup;
using search::median;
using search::ProgramRun;

struct Measured {
  search::Version version;
  std::vector<ProgramRun> runs;  ///< The first timed each launch, and filled the kernel cache.

  const runtime::Profile& profile() const { return *runs.front().profile; }

  std::vector<Microseconds> times() const {
    std::vector<Microseconds> active;
    for (const ProgramRun& run : std::span(runs).subspan(1)) active.push_back(run.profile->times.active);
    return active;
  }

  void add_run(search::Runner& runner) {
    const ProgramRun& run = runs.emplace_back(runner.run(version, {.times_launches = runs.empty()}));
    if (run.profile) return;
    if (!run.outcome.succeeded())
      throw UserError(
          fmt::format("{}, the program ended with {}", version.name, search::describe_failure(run.outcome)));
    throw UserError("the program ran no OpenACC code under acctune's runtime", "build it with acctune cc, c++ or fc");
  }
};

bool has_record(const LaunchGroup& group, const std::vector<database::Winner>& winners,
                const runtime::DeviceInfo& device) {
  return std::ranges::any_of(winners, [&](const database::Winner& winner) {
    return winner.key.region == group.hash && winner.key.device.architecture == device.key.architecture;
  });
}

void print_times(const Measured& untuned, const Measured& tuned, const std::vector<database::Winner>& winners) {
  const runtime::DeviceInfo& device = untuned.profile().device;
  std::vector<report::Row> rows = {{"Region", "Shape", "Untuned", "Tuned", "Gain", ""}};
  for (const LaunchGroup& before : untuned.profile().groups) {
    const auto after = std::ranges::find(tuned.profile().groups, before.id, &LaunchGroup::id);
    if (after == tuned.profile().groups.end()) continue;
    std::string remark = after->schedule == before.schedule ? "same schedule" : "";
    if (!has_record(before, winners, device)) remark = "no record";
    rows.push_back({search::place_of(before), database::shape_text(before.shape), format_time(before.median),
                    format_time(after->median), format_speed_up(before.median, after->median), remark});
  }
  const Microseconds before = median(untuned.times());
  const Microseconds after = median(tuned.times());
  rows.push_back({"Program", "", format_time(before), format_time(after), format_speed_up(before, after), ""});
  const std::string label =
      report::device_label({.device = device.key.name, .is_cpu = device.kind == runtime::DeviceKind::Multicore});
  fmt::print("Device: {}\n\n{}\n", printable(label), report::left_aligned(rows));
}

void require_same_results(const Measured& untuned, const Measured& tuned, const search::Settings& settings) {
  search::ExpectedOutcome expected(settings.output_tolerance, {});
  for (const ProgramRun& run : untuned.runs) expected.add(run.outcome);
  size_t words = 0;
  for (const ProgramRun& run : tuned.runs) {
    const search::ExpectedOutcome::Judgement judgement = expected.judge(run.outcome);
    if (judgement.difference) throw UserError("regression: with the database, " + *judgement.difference);
    words = judgement.compared_words;
  }
  fmt::print("The exit status and {} word{} of output agree.\n", words, words == 1 ? "" : "s");
}

void require_records(const Measured& untuned, const Measured& tuned, const std::vector<database::Winner>& winners) {
  const auto is_known = [&](const LaunchGroup& group) { return has_record(group, winners, untuned.profile().device); };
  if (std::ranges::any_of(tuned.profile().groups, is_known) ||
      tuned.profile().transferred < untuned.profile().transferred)
    return;
  throw UserError(fmt::format("regression: {} has no record for any of the program's kernels on this device",
                              tuned.version.database.filename().string()),
                  "if they have changed since they were tuned, run acctune tune again");
}

/// Noise alone fails nothing: the whole interval must lie below the bar.
void require_speed(const Measured& untuned, const Measured& tuned, double least) {
  const std::optional<report::Interval> interval = report::speed_up_interval(untuned.times(), tuned.times());
  if (!interval) throw UserError("the program's OpenACC code took no time that could be measured");
  fmt::print("The speed-up lies between {:.2f}x and {:.2f}x, with {:.0f}% confidence.\n", interval->low, interval->high,
             std::floor(100 * interval->confidence + 1e-9));
  if (interval->high < least)
    throw UserError(fmt::format("regression: the speed-up is below {:.2f}x", least), "run acctune tune again");
}

}  // namespace

void bench(const BenchOptions& options) {
  const search::Settings settings = settings_of(options.program);
  const TuneOptions program = completed(options.program, settings.program);
  const std::vector<database::Winner> winners =
      database::Database(program.database, database::Database::IfMissing::Fail).winners();
  search::catch_interruptions();
  const TunedSources sources(sources_of(program));
  const fs::path executable = sources.can_build() ? sources.build_original() : executable_of(program);

  const TemporaryFolder scratch("acctune-bench");
  const search::Deadline unlimited(Microseconds::max());
  TuneLog log(scratch.path() / "log", false, unlimited);
  log.announce(fmt::format("The program will be run {} times in this folder.",
                           2 * (options.runs + 1) * (1 + program.more_arguments.size())));
  search::Settings whole_runs = settings;
  whole_runs.first = settings.first.value_or(Microseconds::max());
  search::Runner runner(inputs_of(program, scratch.path()), split_command(program.launcher), whole_runs, scratch.path(),
                        log);
  Measured untuned{{"untuned", executable}};
  Measured tuned{{"with the database", executable, fs::absolute(program.database)}};
  for (int round = 0; round <= options.runs; ++round) {
    untuned.add_run(runner);
    tuned.add_run(runner);
  }

  print_times(untuned, tuned, winners);
  require_same_results(untuned, tuned, settings);
  require_records(untuned, tuned, winners);
  require_speed(untuned, tuned, std::max(options.least_speed_up, 1 / (1 + settings.allowed_slowdown)));
  fmt::print("No regression.\n");
}

}  // namespace acctune::cli
