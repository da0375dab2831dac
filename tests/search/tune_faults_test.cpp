// The tune command when variants, the program or the command line are at fault.
#include <unistd.h>

#include "search/tuned_program.h"

namespace acctune::test {
namespace {

using database::Trial;
using database::Verdict;
using testing::AllOf;
using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

std::string with_main(const std::string& body) {
  return "#include <stdio.h>\n#include <stdlib.h>\nstatic int a[300];\nint main(void) {\n" + body + "\n}\n";
}

constexpr const char* kKernel = "#pragma acc parallel loop copy(a)\nfor (int i = 0; i < 300; i++) a[i] = i;\n";

/// Stores schedules as winners at other shapes, which a search tries first.
void plant_warm_starts(const TunedProgram& program, const Words& schedules) {
  ASSERT_TRUE(succeeded(program.tune({"--db", "first.db", "a.c"})));
  database::Winner winner =
      database::Database(program.path("first.db"), database::Database::IfMissing::Fail).winners().at(0);
  const database::Database planted(program.path("acctune.db"), database::Database::IfMissing::Create);
  for (const std::string& schedule : schedules) {
    winner.key.shape[0] += 1;
    winner.schedule = winner.standard_schedule = schedule;
    planted.add_winner(winner);
  }
}

TEST(TuneFaults, VariantsThatFailAreRecordedAndSkipped) {
  const TunedProgram program(with_main("#pragma acc parallel loop vector_length(32) copy(a)\n"
                                       "for (int i = 0; i < 300; i++) a[i] = i;\nprintf(\"%d\", a[299]);"),
                             "nvidia", 1);
  plant_warm_starts(program, {"0 gang vector(96)", "0 gang vector(160)", "0 gang vector(224)", "0 gang vector(288)"});
  program.configure(8);
  ASSERT_TRUE(succeeded(program.tune({"a.c"}, {{"STAND_IN_CRASH", "threads=96"},
                                               {"STAND_IN_HANG", "threads=160"},
                                               {"STAND_IN_SKIP", "threads=224"},
                                               {"STAND_IN_REFUSE", "__launch_bounds__(288"}})));
  const database::Key key = program.database().keys().at(0);
  const std::vector<Trial> trials = program.database().trials(key);
  const auto trial = [](const char* lanes, Verdict verdict, const char* detail) {
    return testing::FieldsAre(HasSubstr(lanes), verdict, testing::_, HasSubstr(detail), testing::_);
  };
  EXPECT_THAT(trials, Contains(trial("(96)", Verdict::Crashed, "")));
  EXPECT_THAT(trials, Contains(trial("(160)", Verdict::Hung, "stopped after")));
  EXPECT_THAT(trials, Contains(trial("(224)", Verdict::Wrong, "element 1 of 'a' is 0 instead of 1")));
  EXPECT_THAT(trials, Contains(trial("(288)", Verdict::NotCompiled, "STAND_IN_REFUSE")));
  EXPECT_EQ(std::ranges::count(trials, Verdict::Verified, &Trial::verdict), 4);
  EXPECT_EQ(program.report().regions.at(0).failed_trials, 4);
  EXPECT_TRUE(program.report().verified);
}

TEST(TuneFaults, VariantsThatSpillOrRepeatAnotherAreNotRun) {
  const TunedProgram program(
      with_main("#pragma acc parallel loop vector_length(32) copy(a)\nfor (int i = 0; i < 300; i++) a[i] = i;"),
      "nvidia", 1);
  // No launch has so many tiles, so both limits on the gangs come to the same.
  plant_warm_starts(program, {"0 gang vector(96)", "0 gang vector(160); gangs(900)", "0 gang vector(160); gangs(901)"});
  program.configure(4);
  ASSERT_TRUE(succeeded(program.tune({"a.c"}, {{"STAND_IN_SPILL", "threads=96"}, {"STAND_IN_CRASH", "threads=96"}})));
  EXPECT_THAT(program.trials(), Contains(testing::Field(&Trial::verdict, Verdict::Spilled)));
  EXPECT_THAT(program.trials(),
              Contains(testing::Field(&Trial::detail, HasSubstr("the same launch as '0 gang vector(160)"))));
  EXPECT_EQ(program.report().regions.at(0).failed_trials, 0);
}

TEST(TuneFaults, AScheduleThatFindsNoMemoryIsPassedOver) {
  const TunedProgram program(
      with_main("const int n = 20000 + (getchar() > 0); int *own = malloc(n * sizeof *own);\n"
                "#pragma acc parallel loop gang num_gangs(2) vector_length(1) private(own[0:n]) copy(a)\n"
                "for (int i = 0; i < 300; i++) { own[i] = i; own[0] = 1; a[i] = own[i + a[i]]; }"),
      "nvidia", 1);
  plant_warm_starts(program, {"0 gang vector(512)"});
  ASSERT_TRUE(succeeded(program.acctune({"cc", "a.c", "-o", "built"})));
  const Outcome deployed = program.run({"./built"}, {{"STAND_IN_MEMORY", "20000000"}});
  EXPECT_TRUE(succeeded(deployed));
  EXPECT_THAT(deployed.errors, AllOf(HasSubstr("the region runs untuned"), HasSubstr("memory")));

  ASSERT_TRUE(succeeded(program.tune({"a.c"}, {{"STAND_IN_MEMORY", "20000000"}})));
  EXPECT_THAT(program.trials(), Contains(AllOf(testing::Field(&Trial::verdict, Verdict::NotCompiled),
                                               testing::Field(&Trial::detail, HasSubstr("memory")))));
}

TEST(TuneFaults, AProgramOfAnotherCompilerOrOfOlderSourcesIsNamed) {
  const TunedProgram program(with_main(kKernel), "nvidia", 1);
  ASSERT_TRUE(succeeded(program.run({"gcc", "-fopenacc", "-foffload=disable", "a.c", "-o", "theirs"})));
  EXPECT_THAT(program.tune({"--exe", "theirs"}).errors, HasSubstr("built with another OpenACC compiler"));
  ASSERT_TRUE(succeeded(program.acctune({"cc", "a.c", "-o", "ours"})));
  program.write("a.c", with_main(kKernel) + "/* edited */");
  EXPECT_THAT(program.tune({"--exe", "ours", "--write"}).errors, AllOf(HasSubstr("a.c"), HasSubstr("changed")));
  ASSERT_TRUE(succeeded(program.tune({"--exe", "ours"})));
  EXPECT_THAT(program.report().notes, Contains(AllOf(HasSubstr("no patch"), HasSubstr("changed"))));
  EXPECT_EQ(program.database().winners().at(0).key.shape, ir::Shape{300});
}

TEST(TuneFaults, ACompilationThatNeverEndsDoesNotHoldUpTheEnd) {
  const TunedProgram program(kRowSums, "multicore", 1000);
  // It stalls from the baseline's trial until the search has ended.
  program.write("slow++",
                "#!/bin/sh\nif grep -q '#1 ' acctune-out/tune.log && ! grep -q 'trials and' acctune-out/tune.log\n"
                "then touch stalled; exec sleep 600; fi\nexec g++ \"$@\"\n");
  std::filesystem::permissions(program.path("slow++"), std::filesystem::perms::owner_all);
  ASSERT_TRUE(succeeded(program.tune({"--budget", "1s", "a.c"}, {{"ACCTUNE_CXX", program.path("slow++")}})));
  EXPECT_TRUE(program.has("stalled"));
}

TEST(TuneFaults, ARaceIsNamedAndLeftAlone) {
  const TunedProgram program(
      with_main("int previous[300];\nfor (int i = 0; i < 300; i++) previous[i] = i - 1;\n"
                "#pragma acc parallel loop copy(a) copyin(previous)\n"
                "for (int i = 1; i < 300; i++) a[i] = a[previous[i]] + 1;\n"
                // The host reads the result, so placement has no copy to narrow.
                "for (int i = 0; i < 300; i++) if (a[i] < 0) return 1;"));
  ASSERT_TRUE(succeeded(program.tune()));
  const report::Report report = program.report();
  const report::Region& region = report.regions.at(0);
  EXPECT_THAT(region.notes, Contains(AllOf(HasSubstr("race"), HasSubstr("of 'a'"))));
  EXPECT_EQ(region.after_schedule, region.before_schedule);
  EXPECT_EQ(region.directives_schedule, region.before_schedule);
  EXPECT_THAT(report.patch, IsEmpty());
  EXPECT_FALSE(report.verified);
}

TEST(TuneFaults, AWinnerThatChangesTheOutputIsDropped) {
  // The program can tell that it runs tuned, as if a schedule had changed its result.
  std::string source(kRowSums);
  source.replace(source.find("  return argc"), 0, R"(printf("%d\n", *getenv("ACCTUNE_DB") != 0);)");
  const TunedProgram program(source, "nvidia", 4);
  ASSERT_TRUE(succeeded(program.tune()));
  const report::Report report = program.report();
  EXPECT_THAT(report.regions.at(0).notes, Contains(AllOf(HasSubstr("was dropped"), HasSubstr("'1' instead of '0'"))));
  EXPECT_EQ(program.database().winners().at(0).schedule, report.regions.at(0).before_schedule);
  EXPECT_FALSE(report.verified);
}

TEST(TuneFaults, AProgramThatFailsUntunedIsReported) {
  const std::string kernel = kKernel;
  const std::map<std::string, std::string> causes = {
      {kernel + R"(fputs("no luck", stderr); abort();)", "'Aborted', having printed:\nno luck"},
      {R"(puts("usage"); return 2;)", "exit status 2, having printed:\nusage"},
      {"return 0;", "launched no kernel"},
      {"#pragma acc parallel loop present(a)\nfor (int i = 0; i < 9; i++) a[i] = i;", "not present"},
      {kernel + R"(return fopen("ran", "wx") ? 3 : 4;)", "exit status 3, and then with exit status 4"},
      {"#pragma acc parallel loop colapse(2)\nfor (int i = 0; i < 9; i++) a[i] = i;", "a.c:5:"},
  };
  for (const auto& [body, cause] : causes) {
    const TunedProgram program(with_main(body));
    const Outcome outcome = program.tune({"--write", "a.c"});
    EXPECT_EQ(outcome.exit_status, 1) << body;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
    EXPECT_EQ(program.read("a.c"), with_main(body));
    EXPECT_FALSE(program.has("acctune-out/report.json"));
  }
}

TEST(TuneFaults, AnInterruptedRunKeepsItsTrialsAndLeavesNoFiles) {
  const TunedProgram program(
      "#include <signal.h>\n#include <unistd.h>\n" +
          with_main(
              kKernel +
              std::string(R"(if (!system("grep -q Confirming acctune-out/tune.log")) kill(getppid(), SIGTERM);)")),
      "nvidia", 3);
  std::filesystem::create_directory(program.path("scratch"));
  const Outcome outcome = program.tune({"a.c"}, {{"TMPDIR", program.path("scratch")}});
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("interrupted"));
  EXPECT_EQ(program.trials().size(), 3);
  EXPECT_THAT(program.database().winners(), IsEmpty());
  EXPECT_TRUE(std::filesystem::is_empty(program.path("scratch")));
}

TEST(TuneFaults, ASourceThatIsEditedMeanwhileCostsOnlyThePatch) {
  const std::string source = with_main(
      kKernel + std::string(R"(if (system("! grep -q Confirming acctune-out/tune.log || echo >> a.c")) return 1;)"));
  for (const bool writes : {false, true}) {
    const TunedProgram program(source, "nvidia", 2);
    EXPECT_EQ(program.tune(writes ? Words{"--write", "a.c"} : Words{"a.c"}).exit_status, writes ? 1 : 0);
    EXPECT_THAT(program.report().notes, Contains(AllOf(HasSubstr("no patch"), HasSubstr("changed"))));
    EXPECT_EQ(program.kernel_winners().size(), 1);
    EXPECT_THAT(program.read("a.c"), testing::StartsWith(source + '\n'));
  }
}

TEST(TuneFaults, WhatIsReadOnlyIsNamedBeforeTheSearch) {
  const TunedProgram program(with_main(kKernel), "nvidia", 2);
  std::filesystem::create_directory(program.path("closed"));
  ASSERT_TRUE(succeeded(program.run({"chmod", "a-w", "a.c", "closed"})));
  const auto as_a_user = [&](Words command) {
    if (::geteuid() == 0) command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override"});
    return program.run(command);
  };
  if (!as_a_user({"test", "!", "-w", "a.c"}).succeeded()) GTEST_SKIP() << "this user can write any file";
  for (const auto& [option, cause] :
       {std::pair{"--write", "a.c: Permission denied"}, {"--out=closed", "closed/tuned.patch: Permission denied"}}) {
    const Outcome outcome = as_a_user({ACCTUNE_PROGRAM, "tune", "--config", "test.toml", option, "a.c"});
    EXPECT_EQ(outcome.exit_status, 1);
    EXPECT_THAT(outcome.errors, AllOf(HasSubstr(cause), testing::Not(HasSubstr("Searching"))));
  }
  EXPECT_TRUE(succeeded(as_a_user({ACCTUNE_PROGRAM, "tune", "--config", "test.toml", "a.c"})));
}

TEST(TuneFaults, AKernelWhoseDataTheDiskCannotHoldIsLeftOut) {
  // The runtime lives in the program, and so asks this function.
  const TunedProgram program(
      "#include <sys/statvfs.h>\nint statvfs(const char* path, struct statvfs* found) {\n"
      "  *found = (struct statvfs){.f_frsize = 1 << 20, .f_blocks = 9, .f_bavail = 2};\n  return 0;\n}\n" +
      with_main(kKernel));
  ASSERT_TRUE(succeeded(program.tune()));
  EXPECT_THAT(program.kernel_winners(), IsEmpty());
  EXPECT_THAT(program.read("acctune-out/report.json"), HasSubstr("do not fit in the 2 MB that are free"));
}

TEST(TuneFaults, OnlyTheLongestKernelIsCapturedPastTheLimit) {
  const TunedProgram program(with_main(
      kKernel + std::string("\n#pragma acc parallel loop copy(a)\nfor (int i = 0; i < 200; i++) a[i] += 2;")));
  program.configure(2, "capture_gb = 1e-9");
  ASSERT_TRUE(succeeded(program.tune()));
  EXPECT_EQ(program.kernel_winners().size(), 1);
  EXPECT_THAT(program.read("acctune-out/report.json"), HasSubstr("does not fit in the setting search.capture_gb"));
}

TEST(TuneFaults, AFullDiskIsNamedAndCostsNothingThatWasStored) {
  const std::string source = with_main(
      "static int big[1 << 21];\n#pragma acc parallel loop copy(big)\nfor (int i = 0; i < 99; i++) big[i] = i;");
  const TunedProgram program(source, "nvidia", 2);
  ASSERT_TRUE(succeeded(program.tune()));
  const size_t winners = program.kernel_winners().size();
  // No file may grow past 2 MB, and the capture needs 8.
  const Outcome outcome = program.run(
      {"sh", "-c", R"(trap '' XFSZ; ulimit -f 4096; exec "$0" tune --config test.toml --write a.c)", ACCTUNE_PROGRAM});
  EXPECT_THAT(outcome.output + outcome.errors, HasSubstr("File too large"));
  EXPECT_EQ(outcome.signal, 0);
  program.database().require_whole();
  EXPECT_EQ(program.kernel_winners().size(), winners);
  EXPECT_EQ(program.read("a.c"), source);
}

TEST(TuneFaults, AMachineWithoutNvrtcIsToldHowToGetIt) {
  const TunedProgram program(with_main(kKernel));
  program.write("broken/libnvrtc.so", "");
  const Outcome outcome = program.tune(
      {"a.c"}, {{"LD_LIBRARY_PATH", program.path("broken").string() + ':' + std::getenv("LD_LIBRARY_PATH")}});
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("pip install"));
}

TEST(TuneFaults, WrongUsageAndBadFilesNameTheirCause) {
  const TunedProgram program(with_main(kKernel));
  const std::vector<std::tuple<Words, int, std::string>> cases = {
      {{}, 2, "no sources"},
      {{"a.c", "--exe", "a"}, 2, "not both"},
      {{"--exe", "a", "-DN=1"}, 2, "'-DN=1'"},
      {{"a.c", "--budget", "soon"}, 2, "'soon' is not a time"},
      {{"a.c", "--device", "nvidia:x"}, 2, "unknown device"},
      {{"a.c", "--device", "nvidia:7"}, 1, "error: there is no nvidia device number 7"},
      {{"a.c", "--stdin", "absent.txt"}, 1, "absent.txt"},
      {{"--exe", "absent"}, 1, "absent"},
      {{"--exe", "/bin/true"}, 1, "built with acctune"},
      {{"a.c", "--db", "a.c"}, 1, "a.c"},
      {{"a.c", "--out", "a.c/out"}, 1, "a.c/out"},
  };
  for (const auto& [words, status, cause] : cases) {
    const Outcome outcome = program.tune(words);
    EXPECT_EQ(outcome.exit_status, status) << cause;
    EXPECT_THAT(outcome.errors, HasSubstr(cause));
  }
  EXPECT_EQ(program.read("a.c"), with_main(kKernel));
}

}  // namespace
}  // namespace acctune::test
