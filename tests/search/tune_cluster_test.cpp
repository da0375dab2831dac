// Long programs, MPI programs, and searches over several devices and ranks.
#include <csignal>

#include "search/background.h"
#include "support/shell_words.h"

namespace acctune::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kLauncher = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader -n 2";

Words under_launcher(const Words& command) {
  Words words = split_command(kLauncher);
  words.insert(words.end(), command.begin(), command.end());
  return words;
}

class TuneMpi : public testing::Test {
 protected:
  void SetUp() override {
    if (!run({.arguments = {"sh", "-c", "command -v mpirun && mpicc --showme:version"}}).succeeded())
      GTEST_SKIP() << "Open MPI is not installed";
  }
};

TEST(TuneLong, AProgramThatNeverEndsIsTunedOnItsBeginning) {
  const TunedProgram program(R"(#include <stdio.h>
#include <unistd.h>
static int a[200];
int main(void) {
  for (int step = 0;; step++) {
#pragma acc parallel loop vector_length(1024) copy(a)
    for (int i = 0; i < 200; i++) a[i] += i;
    printf("step %d: %d\n", step, a[199]);
    usleep(20000);
  }
}
)",
                             "nvidia", 3);
  ASSERT_TRUE(succeeded(program.tune({"--first", "100ms", "a.c"})));
  const report::Report report = program.report();
  EXPECT_TRUE(report.verified);
  EXPECT_THAT(report.notes,
              Contains(AllOf(HasSubstr(fmt::format("after {} compute constructs", report.regions.at(0).launches)),
                             HasSubstr("Left unconfirmed"))));
  EXPECT_THAT(report.compared, Contains(HasSubstr("output")));
  EXPECT_THAT(report.compared, Each(Not(HasSubstr("exit status"))));
}

TEST(TuneLauncher, AProgramThatIsBoundToOneProcessorIsReplayedOnOne) {
  const TunedProgram program(kRowSums, "multicore", 2);
  ASSERT_TRUE(succeeded(program.tune({"--launcher", "env OMP_NUM_THREADS=1", "a.c"})));
  EXPECT_THAT(program.report().device, HasSubstr("1 thread"));
  EXPECT_EQ(program.report().regions.at(0).trials, 2);
}

TEST(TuneSpread, EveryGpuOfTheNodeMeasures) {
  const TunedProgram program(kRowSums, "nvidia", 6);
  ASSERT_TRUE(succeeded(program.tune({"--device", "nvidia:all", "a.c"}, {{"STAND_IN_DEVICES", "2"}})));
  EXPECT_THAT(program.log(), AllOf(HasSubstr("Searching on 2 x"), HasSubstr("on device 1 of")));
  EXPECT_TRUE(program.report().verified);
}

TEST_F(TuneMpi, ASearchSpreadsOverTwoRanks) {
  const TunedProgram program(kRowSums, "multicore", 6);
  const Outcome outcome = program.run(under_launcher({ACCTUNE_PROGRAM, "tune", "--config", "test.toml", "a.c"}));
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(program.log(), AllOf(HasSubstr("of this process"), HasSubstr("of rank 1 on")));
  EXPECT_EQ(program.report().regions.at(0).trials, 6);
  EXPECT_TRUE(program.report().verified);
  EXPECT_EQ(outcome.output.find("Device:"), outcome.output.rfind("Device:"));
  for (const auto& entry : std::filesystem::directory_iterator(program.path("acctune-out")))
    EXPECT_THAT(entry.path().string(), Not(HasSubstr("scratch")));
}

TEST(TuneSpread, ARankThatDiesIsNamedAndTheTrialsAreKept) {
  const TunedProgram program(kRowSums, "nvidia", 1000);
  const auto start = [&](const std::string& rank) {
    return Background(program, "rank" + rank,
                      {{"SLURM_PROCID", rank}, {"SLURM_STEP_NUM_TASKS", "2"}, {"STAND_IN_DEVICES", "2"}});
  };
  Background first = start("0");
  Background second = start("1");
  ASSERT_TRUE(program.comes_to_log("on device 1 of rank 1"));
  second.send(SIGKILL);
  const Outcome outcome = first.finish();
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("rank 1 on"), HasSubstr("finished trials are kept")));
  EXPECT_GE(program.trials().size(), 2);
}

TEST_F(TuneMpi, AProgramIsTunedThroughItsLauncher) {
  const TunedProgram program(R"(#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
static int a[400];
int main(int argc, char **argv) {
  int rank, total;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma acc parallel loop copy(a)
  for (int i = 0; i < 200 + rank; i++) a[i] = i + rank;
  if (argc > 1 && rank == 1) abort();
  MPI_Allreduce(&a[199], &total, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  printf("rank %d has %d of %d\n", rank, a[199], total);
  return MPI_Finalize();
}
)",
                             "multicore", 2);
  ASSERT_TRUE(succeeded(program.run({"mpicc", "a.c", "-o", "built"}, {{"OMPI_CC", ACCTUNE_PROGRAM "-cc"}})));
  ASSERT_TRUE(succeeded(program.tune({"--launcher", kLauncher, "--exe", "built"})));
  const report::Report report = program.report();
  EXPECT_TRUE(report.verified);
  EXPECT_EQ(report.regions.at(0).shape, "200");
  EXPECT_THAT(report.notes, Contains(HasSubstr("rank 0")));

  const Outcome tuned = program.run(under_launcher({"./built"}), {{"ACCTUNE_DEBUG", "1"}});
  EXPECT_NE(tuned.errors.find("(tuned)"), tuned.errors.rfind("(tuned)")) << tuned.errors;

  const Outcome failed = program.tune({"--launcher", kLauncher, "--exe", "built", "--", "die"});
  EXPECT_EQ(failed.exit_status, 1);
  EXPECT_THAT(failed.errors, HasSubstr("1 did not run to the end"));
}

}  // namespace
}  // namespace acctune::test
