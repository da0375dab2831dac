#include "support/process.h"

#include <csignal>
#include <fstream>
#include <thread>

#include <gmock/gmock.h>

#include "support/error.h"
#include "support/files.h"

namespace acctune {
namespace {

using namespace std::chrono_literals;

TEST(Process, CapturesBothStreamsAndTheStatus) {
  const Outcome outcome = run({.arguments = {"sh", "-c", "head -c 300000 /dev/zero; echo oops >&2; exit 3"}});
  EXPECT_EQ(outcome.output.size(), 300000);
  EXPECT_EQ(outcome.errors, "oops\n");
  EXPECT_EQ(outcome.exit_status, 3);
}

TEST(Process, ArgumentsStayText) {
  EXPECT_EQ(run({.arguments = {"echo", "$(date) 'a  b'"}}).output, "$(date) 'a  b'\n");
}

TEST(Process, TakesEnvironmentFolderAndInput) {
  const TemporaryFolder folder;
  write_file(folder.path() / "input", "from stdin\n");
  const Outcome outcome = run({.arguments = {"sh", "-c", "cat; ls; echo $NEW ${HOME-unset}"},
                               .environment = {{"NEW", "value"}, {"HOME", std::nullopt}},
                               .folder = folder.path(),
                               .input = folder.path() / "input"});
  EXPECT_EQ(outcome.output, "from stdin\ninput\nvalue unset\n");
}

TEST(Process, ReportsASignal) { EXPECT_EQ(run({.arguments = {"sh", "-c", "kill -TERM $$"}}).signal, SIGTERM); }

TEST(Process, AMissingProgramOrInputIsTheUsersError) {
  EXPECT_THROW(run({.arguments = {"acctune-no-such-program"}}), UserError);
  EXPECT_THROW(run({.arguments = {"cat"}, .input = "/no/such/file"}), UserError);
}

bool is_running(int process) {
  std::string status;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status);
  return !status.empty() && status.find(") Z") == std::string::npos;
}

TEST(Process, ATimeoutEndsGrandchildrenToo) {
  const Outcome outcome = run({.arguments = {"sh", "-c", "sleep 100 & echo $!; wait"}, .timeout = 1s});
  EXPECT_TRUE(outcome.timed_out);
  EXPECT_FALSE(outcome.succeeded());
  const int grandchild = std::stoi(outcome.output);
  for (int tries = 0; tries < 500 && is_running(grandchild); ++tries) std::this_thread::sleep_for(10ms);
  EXPECT_FALSE(is_running(grandchild));
}

TEST(Process, AnAbandonedCommandIsKilled) {
  const std::atomic<bool> abandon = true;
  EXPECT_EQ(run({.arguments = {"sleep", "600"}, .abandon = &abandon}).signal, SIGKILL);
}

}  // namespace
}  // namespace acctune
