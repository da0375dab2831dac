// The tune command on programs that work.
#include "search/tuned_program.h"

namespace acctune::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

/// Builds `source`, and runs it with the trace on.
Outcome run_built(const TunedProgram& program, const std::string& source, const std::string& database) {
  EXPECT_TRUE(succeeded(program.acctune({"cc", source, "-o", "built"})));
  return program.run({"./built"}, {{"ACCTUNE_DB", database}, {"ACCTUNE_DEBUG", "1"}});
}

TEST(Tune, HandsBackADatabaseAndDirectivesThatKeepTheResult) {
  const TunedProgram program(kRowSums);
  const Outcome tuned = program.tune({"--keep-candidates", "a.c"});
  ASSERT_TRUE(succeeded(tuned));
  EXPECT_THAT(tuned.output, AllOf(HasSubstr("a.c:8"), HasSubstr("Verified")));
  EXPECT_EQ(program.read("a.c"), kRowSums);
  EXPECT_THAT(program.read("acctune-out/tuned.patch"), HasSubstr("-#pragma acc parallel loop"));
  EXPECT_TRUE(program.has("acctune-out/report.html"));

  const report::Report report = program.report();
  EXPECT_TRUE(report.verified);
  EXPECT_THAT(report.compared, ElementsAre(HasSubstr("7 variants"), HasSubstr("100%"), HasSubstr("2 words")));
  EXPECT_EQ(report.transferred_before, Bytes(41 * 40 * sizeof(double)));
  const report::Region& region = report.regions.at(0);
  EXPECT_EQ(region.trials, 8);
  EXPECT_LT(region.directives, region.before);
  EXPECT_LE(region.after, region.directives);
  EXPECT_EQ(program.database().winners().at(0).schedule, region.after_schedule);

  const std::string expected = run_built(program, "a.c", "").output;
  for (const char* database : {"acctune.db", "acctune-out/candidates/2/acctune.db"}) {
    const Outcome outcome = run_built(program, "a.c", database);
    EXPECT_EQ(outcome.output, expected);
    EXPECT_THAT(outcome.errors, HasSubstr("(tuned)"));
  }
  EXPECT_EQ(run_built(program, "acctune-out/tuned/a.c", "").output, expected);
  EXPECT_EQ(run_built(program, "acctune-out/candidates/2/a.c", "").output, expected);

  EXPECT_EQ(program.acctune({"apply"}).output, program.read("acctune-out/tuned.patch"));
  EXPECT_TRUE(tuned.output.starts_with(program.acctune({"report", "--out", "again"}).output));
  EXPECT_EQ(program.read("again/report.json"), program.read("acctune-out/report.json"));
  program.write("a.c", std::string(kRowSums) + "/* edited */");
  EXPECT_THAT(program.acctune({"apply", "--write"}).errors, HasSubstr("changed"));
  program.write("a.c", kRowSums);
  EXPECT_TRUE(succeeded(program.acctune({"apply", "--write"})));
  EXPECT_EQ(program.read("a.c"), program.read("acctune-out/tuned/a.c"));
}

TEST(Tune, WorksOnTheMulticoreDeviceAndSaysSo) {
  const TunedProgram program(kRowSums, "nvidia", 4);
  ASSERT_TRUE(succeeded(program.tune({"--device", "multicore", "a.c", "--", "200"})));
  EXPECT_TRUE(program.report().verified);
  EXPECT_TRUE(program.report().is_cpu);
  EXPECT_EQ(program.database().winners().at(0).key.device.architecture, "cpu");
  EXPECT_EQ(program.report().regions.at(0).shape, "200x200");
}

TEST(Tune, TuningAgainResumesAndStacksNoClauses) {
  const TunedProgram program(kRowSums, "nvidia", 6);
  ASSERT_TRUE(succeeded(program.tune({"--write", "a.c"})));
  ASSERT_NE(program.read("a.c"), kRowSums);
  program.configure(10);
  ASSERT_TRUE(succeeded(program.tune({"--write", "a.c"})));
  EXPECT_EQ(program.trials().size(), 10);
  EXPECT_THAT(program.read("acctune-out/tune.log"), HasSubstr("5 tried before"));
  const std::string text = program.read("a.c");
  for (const char* clause : {"num_gangs", "num_workers", "vector_length", "gang ", "reduction"}) {
    EXPECT_LE(occurrences(text, clause), 1) << text;
  }
  EXPECT_EQ(occurrences(text, "#pragma"), 2) << text;
}

TEST(Tune, SeveralInputsGetARecordEach) {
  const TunedProgram program(kRowSums, "nvidia", 5);
  ASSERT_TRUE(succeeded(program.tune({"a.c", "--also", "9", "--", "33"})));
  const auto winners = program.kernel_winners();
  ASSERT_EQ(winners.size(), 2);
  EXPECT_THAT(winners[0].key.shape, ElementsAre(33, 33));
  EXPECT_THAT(winners[1].key.shape, ElementsAre(9, 9));
  EXPECT_THAT(program.report().compared, Contains(HasSubstr("4 words")));
  EXPECT_THAT(program.database().trials(winners[1].key),
              Contains(testing::Field(&database::Trial::schedule, winners[0].schedule)));
}

TEST(Tune, TakesABuiltProgramWithItsInputAndASteadyExitStatus) {
  std::string source(kRowSums);
  source.replace(source.find("const int n"), 0, "if (getchar() != 'y') abort(); ");
  const TunedProgram program(source, "nvidia", 4);
  program.write("answer.txt", "y");
  ASSERT_TRUE(succeeded(program.acctune({"cc", "a.c", "-o", "built"})));
  ASSERT_TRUE(succeeded(program.tune({"--exe", "built", "--stdin", "answer.txt", "--", "20", "3"})));
  EXPECT_TRUE(program.report().verified);
  EXPECT_THAT(program.read("acctune-out/tuned.patch"), Not(IsEmpty()));
}

TEST(Tune, TunesRegionsInSeveralFilesAndCopiesEverySource) {
  std::string source(kRowSums);
  source.replace(source.find("  printf"), 0, "  scale(n, sums);\n");
  const TunedProgram program("#include \"scale.h\"\n" + source, "nvidia", 3);
  program.configure(3, "least_share = 0");
  program.write("scale.h", "void scale(int n, double *x);\n");
  program.write("lib/twice.c", "#pragma acc routine seq\ndouble twice(double x) { return 2 * x; }\n");
  program.write("lib/plain.c", "int unused;\n");
  program.write("lib/scale.c", R"(#pragma acc routine seq
double twice(double x);
void scale(int n, double *x) {
#pragma acc parallel loop copy(x[0:n])
  for (int i = 0; i < n; i++) x[i] = twice(x[i]);
}
)");
  ASSERT_TRUE(succeeded(program.tune({"lib/twice.c", "a.c", "lib/scale.c", "lib/plain.c"})));
  const report::Report report = program.report();
  ASSERT_EQ(report.regions.size(), 2);
  EXPECT_LT(report.regions[0].directives, report.regions[0].before);
  EXPECT_EQ(report.regions[1].shape, "40");
  EXPECT_THAT(report.compared, Contains(HasSubstr("4 variants")));
  for (const std::string name : {"twice.c", "scale.c", "plain.c"})
    EXPECT_TRUE(program.has("acctune-out/tuned/" + name));
}

TEST(Tune, PlacesTheDataOfABuiltProgramAcrossFilesAndPatchesIt) {
  const TunedProgram program(R"(#include <stdio.h>
#include <stdlib.h>
void scale(int n, double *x);
int main(void) {
  const int n = 500;
  double *x = calloc(n, sizeof *x);
  for (int step = 0; step < 10; step++) scale(n, x);
  printf("%.1f\n", x[n - 1]);
}
)",
                             "nvidia", 1);
  program.write("scale.c", R"(void scale(int n, double *x) {
#pragma acc parallel loop copy(x[0:n])
  for (int i = 0; i < n; i++) x[i] = 2 * x[i] + 1;
}
)");
  for (const std::string name : {"a", "scale"}) ASSERT_TRUE(succeeded(program.acctune({"cc", "-c", name + ".c"})));
  ASSERT_TRUE(succeeded(program.acctune({"cc", "a.o", "scale.o", "-o", "built"})));
  ASSERT_TRUE(succeeded(program.tune({"--exe", "built", "--write"})));
  EXPECT_EQ(program.report().transferred_after * 10, program.report().transferred_before);
  EXPECT_THAT(program.read("a.c"), HasSubstr("#pragma acc data"));
  ASSERT_TRUE(succeeded(program.acctune({"cc", "a.c", "scale.c", "-o", "built"})));
  EXPECT_EQ(program.run({"./built"}, {{"ACCTUNE_DB", ""}}).output, "1023.0\n");
}

TEST(Tune, AMacroIsTunedThroughTheDatabaseAlone) {
  std::string source(kRowSums);
  const size_t begin = source.find("#pragma");
  const size_t end = source.find('\n', begin);
  source = "#define ROWS _Pragma(\"" + source.substr(begin + 8, end - begin - 8) + "\")\n" + source.substr(0, begin) +
           "ROWS" + source.substr(end);
  const TunedProgram program(source, "nvidia", 5);
  ASSERT_TRUE(succeeded(program.tune()));
  EXPECT_EQ(program.read("acctune-out/tuned/a.c"), source);
  const report::Region region = program.report().regions.at(0);
  EXPECT_LT(region.after, region.before);
  EXPECT_THAT(region.notes, Contains(HasSubstr("macro")));
}

TEST(Tune, ReplaysDataThatHoldsPointers) {
  const TunedProgram program(R"(#include <stdio.h>
#include <stdlib.h>
int main(void) {
  int **rows = malloc(30 * sizeof *rows);
  for (int r = 0; r < 30; r++) rows[r] = calloc(8, sizeof **rows);
#pragma acc parallel loop copy(rows[0:30][0:8])
  for (int r = 0; r < 30; r++)
    for (int c = 0; c < 8; c++) rows[r][c] += r * c;
  printf("%d\n", rows[29][7]);
}
)",
                             "nvidia", 4);
  ASSERT_TRUE(succeeded(program.tune()));
  EXPECT_THAT(program.report().compared, ElementsAre(HasSubstr("3 variants"), HasSubstr("100%"), HasSubstr("1 word")));
}

TEST(Tune, ARecordThatSlowsAnotherSizeIsKeptFromIt) {
  const TunedProgram program(R"(#include <stdio.h>
int main(void) {
  static int a[3000];
  for (int n = 3000; n > 0; n -= 2995) {
#pragma acc parallel loop copy(a[0:n])
    for (int i = 0; i < n; i++) a[i] += i;
  }
  printf("%d\n", a[2]);
}
)");
  program.configure(1, "shapes = 1");
  ASSERT_TRUE(succeeded(program.tune()));
  database::Winner wasteful = program.database().winners().at(0);
  wasteful.key.shape = {6};
  wasteful.schedule = "0 gang vector(1024); gangs(64)";
  program.database().add_winner(wasteful);
  ASSERT_TRUE(succeeded(program.tune()));
  const auto winners = program.database().winners();
  const auto small = std::ranges::find(winners, ir::Shape{5}, [](const auto& winner) { return winner.key.shape; });
  ASSERT_NE(small, winners.end());
  EXPECT_NE(small->schedule, wasteful.schedule);
}

TEST(Tune, CapturesTheSizeThatTakesTheTimeAndNotTheFirst) {
  const TunedProgram program(R"(#include <stdio.h>
int main(void) {
  static int a[3000];
  const int sizes[] = {3, 20, 3000, 100};
  for (int step = 0; step < 4; step++) {
    const int n = sizes[step];
#pragma acc parallel loop copy(a[0:n])
    for (int i = 0; i < n; i++) a[i] += i;
  }
  printf("%d\n", a[2]);
}
)");
  program.configure(2, "shapes = 1");
  ASSERT_TRUE(succeeded(program.tune()));
  std::vector<database::Key> searched = program.database().keys();
  std::erase_if(searched, [&](const database::Key& key) { return program.database().trials(key).empty(); });
  ASSERT_EQ(searched.size(), 1);
  EXPECT_THAT(searched[0].shape, ElementsAre(3000));
}

}  // namespace
}  // namespace acctune::test
