#include <gmock/gmock.h>

#include "common/workspace.h"

namespace acctune::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

TEST(CommandLine, HelpHasExamples) {
  const Workspace workspace;
  for (const Words& words :
       {Words{"--help"}, {"cc", "--help"}, {"explain", "-h"}, {"help", "tune"}, {"help", "db", "merge"}}) {
    const Outcome outcome = workspace.acctune(words);
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_THAT(outcome.output, HasSubstr("Examples:"));
  }
  EXPECT_THAT(workspace.acctune({"--version"}).output, testing::MatchesRegex("acctune [0-9.]+\n"));
}

TEST(CommandLine, WrongUsageExitsWithTwo) {
  const Workspace workspace;
  workspace.write("a.c", "int main(void) { return 0; }\n");
  EXPECT_EQ(workspace.acctune({}).exit_status, 2);
  const std::vector<std::pair<Words, std::string>> mistakes = {
      {{"tuen"}, "did you mean 'tune'?"},
      {{"cc"}, "no input files"},
      {{"cc", "a.c", "-o"}, "'-o' needs a value"},
      {{"explain"}, "SOURCE is required"},
      {{"explain", "--emit", "ptx", "a.c"}, "ptx"},
      {{"tune"}, "no sources"},
      {{"tune", "--bugdet", "5s", "a.c"}, "did you mean '--budget'?"},
      {{"tune", "--budget", "soon", "a.c"}, "soon"},
      {{"tune", "--device", "amd", "a.c"}, "amd"},
      {{"tune", "-budget", "5s", "a.c"}, "did you mean '--budget'?"},
      {{"tune", "--also", "-n 5", "a.c", "-o", "a"}, "--exe"},
      {{"db", "lsit"}, "did you mean 'list'?"},
      {{"db"}, "acctune db --help"},
  };
  for (const auto& [words, cause] : mistakes) {
    const Outcome outcome = workspace.acctune(words);
    EXPECT_EQ(outcome.exit_status, 2) << cause;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
}

TEST(CommandLine, AProgramArgumentAmongTheSourcesIsPointedOut) {
  const Outcome outcome = Workspace().acctune({"tune", in_repository("kernels/laplace.c"), "100"});
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("no file 100"), HasSubstr("put -- before it")));
}

TEST(Doctor, NamesEachPartAndFailsWithoutACompiler) {
  const Workspace workspace;
  const Outcome healthy = workspace.acctune({"doctor"});
  EXPECT_TRUE(succeeded(healthy));
  EXPECT_THAT(healthy.output, AllOf(HasSubstr("CUDA driver"), HasSubstr("NVRTC"), HasSubstr("multicore")));

  const Outcome bare = workspace.acctune({"doctor"}, {{"PATH", workspace.path("empty")}});
  EXPECT_EQ(bare.exit_status, 1);
  EXPECT_THAT(bare.output, HasSubstr("missing: cannot run gcc"));
}

class Explain : public testing::Test, protected Workspace {
 protected:
  Explain() {
    write("scan.c", R"(double values[SIZE];
void scan(void) {
#pragma acc kernels
  for (int i = 1; i < SIZE; i++) values[i] += values[i - 1];
#pragma acc parallel loop
  for (int i = 1; i < SIZE; i++) values[i] = values[i - 1];
}
)");
  }

  std::string emitted(const std::string& form) const {
    return acctune({"explain", "--emit", form, "scan.c", "-D", "SIZE=100"}).output;
  }
};

TEST_F(Explain, GivesDataClausesConflictsAndRaces) {
  const Outcome outcome = acctune({"explain", "-DSIZE=100", "scan.c"});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.output, AllOf(HasSubstr("scan.c:3: implicit copy(values"), HasSubstr("scan.c:4: "),
                                    HasSubstr("seq: the write to values[i]"), HasSubstr("registers")));
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("scan.c:6:"), HasSubstr("warning")));
}

TEST_F(Explain, EmitsEachFormOfCode) {
  EXPECT_THAT(emitted("cuda"), AllOf(HasSubstr("__global__"), HasSubstr("values")));
  EXPECT_THAT(emitted("cpu"), HasSubstr("#pragma omp"));
  EXPECT_THAT(emitted("ir"), HasSubstr("kernels"));
  EXPECT_THAT(emitted("host"), HasSubstr("acctune_compute"));
}

}  // namespace
}  // namespace acctune::test
