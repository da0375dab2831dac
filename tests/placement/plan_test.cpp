// How a stored plan behaves in a running program, and how the tuner comes by one.
#include <gmock/gmock.h>

#include "database/database.h"
#include "placement/placed_program.h"
#include "report/render.h"
#include "runtime/placement/range_set.h"
#include "support/hash.h"

namespace acctune::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kTwoArrays = R"(#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static void advance(int n, long *v) {
#pragma acc parallel loop copy(v[0:n])
  for (int i = 0; i < n; i += n - 1) v[i] = 3 * v[i] + i + 1;
}

int main(int argc, char **argv) {
  const int n = atoi(argv[argc - 2]), steps = atoi(argv[argc - 1]);
  long *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b), seen = 0;
  for (int step = 0; step < steps; step++) {
    advance(n, a);
    advance(n, b);
#ifdef EDITED
    seen += a[0];
#endif
#ifdef TIMED
    seen += clock() < 0;
#endif
  }
  printf("%ld %ld %ld\n", seen, a[0], b[0]);
  return 0;
}
)";

const Environment kTraced = {{"ACCTUNE_DEBUG", "1"}};

class TwoArrays : public testing::Test {
 protected:
  void SetUp() override {
    program.write("a.c", kTwoArrays);
    program.analyse({"a.c"}, input);
  }

  PlacedProgram program{"nvidia"};
  Words input{"1000", "20"};
};

TEST_F(TwoArrays, AnEditOfHostCodeRetiresThePlanAndACommentDoesNot) {
  program.build({"a.c"}, "edited", {"-DEDITED"});
  const ProgramRun edited = program.run_placed(program.boldest(), input, kTraced, "edited");
  EXPECT_THAT(edited.outcome.errors, HasSubstr("Placement plan for a.c is retired"));
  EXPECT_EQ(edited.outcome.output, program.run({"./edited", "1000", "20"}).output);
  EXPECT_EQ(edited.profile.transferred, program.run_original(input).profile.transferred);

  program.write("a.c", "/* Two more\n   lines. */\n" + std::string(kTwoArrays));
  program.build({"a.c"}, "commented");
  EXPECT_EQ(program.run_placed(program.boldest(), input, {}, "commented").profile.transferred, Bytes(4 * 8000));
}

TEST_F(TwoArrays, APlanOfTheFirstReleaseOutlivesANewBuild) {
  const auto transferred_with = [&](const std::string& source) {
    const runtime::Profile profile = program.run_original(input).profile;
    const database::Winner record{
        .key = {"placement-0123456789abcdef", profile.device.key}, .place = source, .schedule = "scopes=0"};
    database::write_winners(program.path("first.db"), {&record, 1});
    return program.run_original(input, {{"ACCTUNE_DB", "first.db"}}).profile.transferred;
  };
  EXPECT_EQ(transferred_with("a.c"), Bytes(4 * 8000));
  EXPECT_EQ(transferred_with("other.c"), program.run_original(input).profile.transferred);
}

TEST(HostSummary, OfTheFirstVersionKeepsItsBytes) {
  using namespace std::string_view_literals;
  constexpr std::string_view kOneVariable =
      "\x82\x01\x86\x80\x81\x86\x61v\x60\x00\x83\x60\x00\x00\x08\xf5\x80\x80\x80\x00"sv;
  const ir::host::Summary summary = ir::host::deserialise(kOneVariable);
  EXPECT_EQ(summary.variables.at(0).bytes, 8);
  EXPECT_EQ(serialise(summary), kOneVariable);
  EXPECT_TRUE(analysis::is_first_version(analysis::placement_key({structural_hash(summary)})));
}

TEST(HostSummary, OfTheSecondVersionNeedsNoFieldsForThePatchAndKeepsItsHash) {
  using namespace std::string_view_literals;
  constexpr std::string_view kOneVariable =
      "\x82\x02\x86\x80\x81\x87\x61v\x60\x00\x83\x60\x00\x00\x08\xf5\xf4\x80\x80\x80\x00"sv;
  ir::host::Summary summary = ir::host::deserialise(kOneVariable);
  summary.names.push_back({.text = "v"});
  EXPECT_EQ(structural_hash(summary), "v2-" + content_hash(kOneVariable));
  EXPECT_EQ(ir::host::deserialise(serialise(summary)).names.at(0).text, "v");
}

TEST_F(TwoArrays, FallsBackIfThePlanDoesNotFit) {
  const Words large{"4000000", "3"};
  Environment small_device = kTraced;
  small_device["STAND_IN_MEMORY"] = "50000000";
  const Outcome placed = program.run_placed(program.boldest(), large, small_device).outcome;
  EXPECT_TRUE(succeeded(placed));
  EXPECT_THAT(placed.errors, HasSubstr("does not fit"));
  EXPECT_EQ(placed.output, program.run_original(large).outcome.output);
}

TEST_F(TwoArrays, APlanThatCannotBeProvenIsNotUsed) {
  const ProgramRun run = program.run_placed({.scopes = {99}}, input);
  EXPECT_THAT(run.outcome.errors, HasSubstr("placement plan cannot be used"));
  EXPECT_EQ(run.outcome.output, program.run_original(input).outcome.output);
}

TEST_F(TwoArrays, ReplaysEveryLaunchOfALongLoop) {
  const Words many{"10", "300"};
  EXPECT_EQ(program.run_placed(program.boldest(), many).outcome.output, program.run_original(many).outcome.output);
}

TEST(Placement, MovesNoTransferAcrossAClock) {
  PlacedProgram program("nvidia");
  program.write("a.c", "#define TIMED\n" + std::string(kTwoArrays));
  const Words input{"1000", "20"};
  program.analyse({"a.c"}, input);
  EXPECT_EQ(program.run_placed(program.boldest(), input).profile.transferred,
            program.run_original(input).profile.transferred);
  EXPECT_TRUE(program.in_source(program.boldest()).edits.empty());
}

TEST(Placement, KeepsTheLayoutOfTheFile) {
  PlacedProgram program("nvidia");
  const auto with_crlf = [](std::string text) {
    for (size_t at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 2)) text.insert(at, "\r");
    return text;
  };
  const std::string head =
      "\xEF\xBB\xBF#include <stdio.h>\nstatic int v[64];\nint main(int argc, char **argv) {\n\t(void)argv;\n";
  const std::string region = "\t\t#pragma acc parallel loop copy(v)\n\t\tfor (int i = 0; i < 64; i++) v[i] += i;\n";
  const std::string tail = "\t}\n\tprintf(\"%d\\n\", v[9]);\n}\n";
  const std::string loop = "\tfor (int k = 0; k < 9; k++) {\n";
  program.write("a.c", with_crlf(head + loop + region + "\t\tif (argc > 1)\n\t\t\tv[k] = 0; // Rarely.\n" + tail));
  program.analyse({"a.c"}, {});
  EXPECT_EQ(
      program.rewritten(program.placements().at(0)),
      with_crlf(head + "\t#pragma acc data copy(v)\n" + loop + region +
                "\t\tif (argc > 1) {\n\t\t\tv[k] = 0; // Rarely.\n\t\t\t#pragma acc update device(v[k:1])\n\t\t}\n" +
                tail));
}

class Tuned : public Workspace {
 public:
  explicit Tuned(const std::string& source) {
    write("a.c", source);
    write("test.toml",
          "budget = '10m'\ncheck.runs = 1\ncheck.allowed_slowdown = 1e6\n[search]\npool = 20\nfinalists = 1\ntrials = "
          "1\n");
    outcome = acctune({"tune", "--config", "test.toml", "--keep-candidates", "a.c", "--", "400000", "30"});
  }

  report::Report report() const { return report::from_json(read("acctune-out/report.json")); }

  Outcome outcome;
};

TEST(TunePlacement, HandsThePlanBackAsARecordAPatchAndAReport) {
  std::string source(kTwoArrays);
  const Tuned tuned(source.replace(source.find("#ifdef EDITED"), 13, "#if 0"));
  ASSERT_TRUE(succeeded(tuned.outcome));
  const report::Report report = tuned.report();
  EXPECT_TRUE(report.verified);
  EXPECT_GE(report.transferred_before.count(), 30 * report.transferred_after.count());
  EXPECT_THAT(report.placement, HasSubstr("a.c:13-22"));
  EXPECT_THAT(report.patch, HasSubstr("+#pragma acc data copy(a[0:n], b[0:n])"));
  EXPECT_THAT(tuned.outcome.output, HasSubstr("a.c:6 v[0:n] to the device"));
  EXPECT_THAT(report.advice, testing::IsEmpty());

  ASSERT_TRUE(succeeded(tuned.acctune({"cc", "a.c", "-o", "again"})));
  EXPECT_THAT(tuned.run({"./again", "5000", "2"}, kTraced).errors, HasSubstr("Placement plan \""));
  Environment without = kTraced;
  without["ACCTUNE_DB"] = "";
  EXPECT_THAT(tuned.run({"./again", "5000", "2"}, without).errors, Not(HasSubstr("Placement plan")));
}

TEST(TunePlacement, KnowsItsKernelsAgainWhenThePatchGivesAFileItsFirstDirective) {
  const Workspace project;
  project.write("main.c",
                "void advance(long *v);\nstatic long a[400000];\nint main(void) {\n  for (int k = 0; k < 30; k++) "
                "advance(a);\n  return a[9] == 0;\n}\n");
  project.write("step.c",
                "void advance(long *v) {\n#pragma acc parallel loop copy(v[0:400000])\n  for (int i = 0; i < 10; i++) "
                "v[i] += i;\n}\n");
  project.write("acctune.toml", "budget = '10m'\ncheck.runs = 1\ncheck.allowed_slowdown = 1e6\nsearch.trials = 1\n");
  ASSERT_TRUE(succeeded(project.acctune({"tune", "--device", "multicore", "main.c", "step.c"})));
  const report::Report report = report::from_json(project.read("acctune-out/report.json"));
  EXPECT_THAT(report.patch, HasSubstr("main.c"));
  EXPECT_GT(report.spent_directives.kernels.count(), 0);
}

TEST(TunePlacement, AdvisesWhatAnotherBuildWouldBreak) {
  const Tuned tuned{std::string(kTwoArrays)};
  ASSERT_TRUE(succeeded(tuned.outcome));
  const report::Report report = tuned.report();
  EXPECT_GE(report.transferred_before.count(), 30 * report.transferred_after.count());
  EXPECT_THAT(report.patch, HasSubstr("+#pragma acc data copy(b[0:n])"));
  ASSERT_EQ(report.advice.size(), 1U);
  EXPECT_EQ(report.advice[0].directive, "#pragma acc data copy(a[0:n])");
  EXPECT_EQ(report.advice[0].blocked_at, "a.c:16");
}

TEST(TunePlacement, AdvisesWhatItCannotProve) {
  const Tuned tuned("#define TIMED\n" + std::string(kTwoArrays));
  ASSERT_TRUE(succeeded(tuned.outcome));
  const report::Report report = tuned.report();
  ASSERT_EQ(report.advice.size(), 1U);
  EXPECT_EQ(report.advice[0].line, 14);
  EXPECT_EQ(report.advice[0].directive, "#pragma acc data copy(a[0:n], b[0:n])");
  EXPECT_EQ(report.advice[0].blocked_at, "a.c:21");
  EXPECT_EQ(report.advice[0].reason, "'clock' reads a clock");
  EXPECT_GT(report.advice[0].gain.count(), 0);
}

TEST(RangeSet, JoinsAndSplits) {
  runtime::RangeSet set;
  set.add({10, 10});
  set.add({30, 10});
  set.add({20, 10});
  EXPECT_EQ(set.pieces(), 1U);
  set.remove({15, 10});
  EXPECT_EQ(set.within({12, 20}), (std::vector<runtime::HostRange>{{12, 3}, {25, 7}}));
  EXPECT_TRUE(set.covers({25, 15}));
  EXPECT_FALSE(set.covers({10, 30}));
}

}  // namespace
}  // namespace acctune::test
