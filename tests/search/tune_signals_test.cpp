// Tuning runs that are stopped at any moment. ACCTUNE_TEST_SIGNALS=200 tries more moments.
#include <fstream>
#include <random>

#include "search/background.h"
#include "search/deadline.h"

namespace acctune::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::IsEmpty;

/// The command lines of the processes that work in the folder, once they have had time to end.
Words lingering_in(const fs::path& folder) {
  Words found;
  for (const search::Deadline deadline(30s); !deadline.has_passed(); std::this_thread::sleep_for(20ms)) {
    found.clear();
    for (const fs::path& process : fs::directory_iterator("/proc")) {
      std::error_code hidden;
      if (fs::equivalent(process / "cwd", folder, hidden))
        std::getline(std::ifstream(process / "cmdline"), found.emplace_back());
    }
    if (found.empty()) break;
  }
  return found;
}

Words stored_schedules(const TunedProgram& program) {
  Words schedules;
  if (!program.has("acctune.db")) return schedules;
  const database::Database database = program.database();
  database.require_whole();
  for (const database::Key& key : database.keys()) {
    for (const database::Trial& trial : database.trials(key)) schedules.push_back(trial.schedule);
  }
  return schedules;
}

/// Those that the log numbers, after the baseline.
Words new_trials(const std::string& log) {
  Words schedules;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const size_t number = line.find(": #");
    if (number != std::string::npos && line.find(" us ") != std::string::npos)
      schedules.push_back(line.substr(0, line.find("  [")).substr(line.find(" us ") + 6));
  }
  if (!schedules.empty()) schedules.erase(schedules.begin());
  return schedules;
}

/// And none repeated.
void expect_trials_kept(const TunedProgram& program, const Words& before, const Outcome& outcome) {
  const Words after = stored_schedules(program);
  EXPECT_THAT(after, testing::IsSupersetOf(before));
  // Until the search has ended and its finalists race, only the baseline is timed again.
  const std::string log = program.log();
  EXPECT_LE(occurrences(log.substr(0, log.find("trials and")), ": again "), 1) << log;
  // SIGKILL may cost the last trials of a search that is under way.
  const bool keeps_all = outcome.signal == 0 || log.find("Confirming") != std::string::npos;
  for (const std::string& schedule : new_trials(log)) {
    EXPECT_EQ(std::ranges::count(before, schedule), 0) << schedule;
    if (keeps_all) EXPECT_EQ(std::ranges::count(after, schedule), 1) << schedule;
  }
}

TEST(TuneSignals, LeaveAllWholeAndTheNextRunGoesOn) {
  const char* wanted = std::getenv("ACCTUNE_TEST_SIGNALS");
  const int moments = wanted != nullptr ? std::stoi(wanted) : 6;
  const TunedProgram program(kRowSums, "nvidia", 6);
  fs::create_directory(program.path("tmp"));
  const Environment variables = {{"TMPDIR", program.path("tmp")}};
  std::mt19937 random(1);
  std::chrono::milliseconds whole_run{};
  for (int moment = 0; moment <= moments + 1; ++moment) {
    const bool is_left_alone = moment == 0 || moment > moments;
    const int signal = std::array{SIGKILL, SIGINT, SIGTERM}[moment % 3];
    SCOPED_TRACE(fmt::format("moment {}, signal {}", moment, signal));
    if (moment % 8 == 1 && !is_left_alone) {
      for (const char* file : {"acctune.db", "acctune.db-journal"}) fs::remove(program.path(file));
    }
    program.write("a.c", kRowSums);
    program.write("acctune-out/tune.log", "");
    const Words before = stored_schedules(program);

    const search::Stopwatch watch;
    Background tuner(program, "tuner", variables, {"--write", "a.c"});
    if (!is_left_alone && !tuner.ends_within(whole_run * (random() % 1000) / 1200)) tuner.send(signal);
    const Outcome outcome = tuner.finish();
    if (moment == 0) whole_run = std::chrono::ceil<std::chrono::milliseconds>(watch.elapsed());

    if (is_left_alone) ASSERT_TRUE(succeeded(outcome));
    if (moment == 0) ASSERT_THAT(new_trials(program.log()), testing::Not(IsEmpty()));
    if (outcome.exit_status != 0) EXPECT_THAT(outcome.errors, HasSubstr("interrupted"));
    EXPECT_THAT(lingering_in(program.path("")), IsEmpty());
    expect_trials_kept(program, before, outcome);
    if (program.read("a.c") != kRowSums) EXPECT_EQ(program.read("a.c"), program.read("acctune-out/tuned/a.c"));
    if (outcome.signal == 0) EXPECT_TRUE(fs::is_empty(program.path("tmp")));
  }
  const fs::path draft = program.path("a.c.99999999-0.tmp");
  write_file(draft, "");
  ASSERT_TRUE(succeeded(program.tune({"--write", "a.c"})));
  EXPECT_FALSE(fs::exists(draft));
}

TEST(TuneSignals, EndAProgramThatWouldRunForEver) {
  const TunedProgram program(R"(#include <stdio.h>
#include <unistd.h>
int main(void) {
  int a[9];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 9; i++) a[i] = i;
  fclose(fopen("running", "w"));
  pause();
}
)");
  fs::create_directory(program.path("tmp"));
  for (const int signal : {SIGKILL, SIGTERM}) {
    fs::remove(program.path("running"));
    Background tuner(program, "tuner", {{"TMPDIR", program.path("tmp")}});
    while (!program.has("running")) ASSERT_FALSE(tuner.ends_within(10ms));
    tuner.send(signal);
    tuner.finish();
    EXPECT_THAT(lingering_in(program.path("")), IsEmpty());
    EXPECT_EQ(fs::is_empty(program.path("tmp")), signal == SIGTERM);
  }
}

}  // namespace
}  // namespace acctune::test
