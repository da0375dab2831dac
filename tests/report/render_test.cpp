#include "report/render.h"

#include <gmock/gmock.h>

#include "report/progress.h"
#include "report/sample.h"
#include "support/error.h"
#include "support/files.h"

namespace acctune::report {
namespace {

using testing::HasSubstr;
using testing::Not;
using namespace std::chrono_literals;

TEST(Render, TheTableAlignsTimesAndGains) {
  EXPECT_THAT(to_table(sample()),
              HasSubstr("Region       Launches   Before  Database    Gain  Directives    Gain  Trials\n"
                        "jacobi.c:16      1000  1.20 ms   96.0 us  12.50x      120 us  10.00x      40\n"
                        "Program                 500 ms    200 ms   2.50x      250 ms   2.00x\n"));
  EXPECT_THAT(to_table(sample()), HasSubstr("Transfers: 1.50 MB before, 0 B after."));
}

TEST(Render, TheTableKeepsTheRegionsThatTakeLongestInAll) {
  Report report = sample();
  report.regions.push_back({.file = "once.c", .line = 1, .launches = 1, .before = 50us});
  for (int line = 1; line <= 20; ++line)
    report.regions.push_back({.file = "often.c", .line = line, .launches = 100, .before = line * 1us});
  const std::string table = to_table(report);
  EXPECT_THAT(table, testing::AllOf(HasSubstr("jacobi.c:16 "), HasSubstr("the 20 longest of 22 regions"),
                                    Not(HasSubstr("often.c:1 ")), Not(HasSubstr("once.c"))));
  EXPECT_LT(table.find("often.c:2 "), table.find("often.c:3 "));
  EXPECT_THAT(to_markdown(report), HasSubstr("once.c:1"));
}

TEST(Render, TwoSizesOfOneRegionAreToldApart) {
  Report report = sample();
  for (const char* shape : {"64x64", "9x9"}) report.regions.push_back({.file = "b.c", .line = 3, .shape = shape});
  EXPECT_THAT(to_table(report), testing::AllOf(HasSubstr("b.c:3 at 64x64 "), HasSubstr("b.c:3 at 9x9 "),
                                               Not(HasSubstr("jacobi.c:16 at"))));
}

TEST(Render, ANoteThatManyRegionsShareIsGivenOnce) {
  Report report = sample();
  for (const int line : {1, 2, 3, 4}) report.regions.push_back({.file = "b.c", .line = line, .notes = {"no time"}});
  report.regions.back().notes.emplace_back("a race");
  for (const std::string& text : {to_table(report), to_html(report), to_markdown(report)}) {
    EXPECT_THAT(text, testing::AllOf(HasSubstr("4 regions: no time (b.c:1, b.c:2, b.c:3, b.c:4)"),
                                     HasSubstr("b.c:4: a race"), Not(HasSubstr("b.c:2: no"))));
  }
}

TEST(Render, CpuTimesAreLabelled) {
  Report report = sample();
  EXPECT_THAT(to_table(report), Not(HasSubstr("CPU times")));
  report.is_cpu = true;
  EXPECT_THAT(to_table(report), HasSubstr("CPU times"));
  EXPECT_THAT(to_html(report), HasSubstr("CPU times"));
}

TEST(Render, WithNothingComparedNothingIsVerified) {
  Report report = sample();
  report.compared.clear();
  EXPECT_THAT(to_json(report), HasSubstr(R"("verified": false)"));
  EXPECT_THAT(to_table(report), HasSubstr("NOT VERIFIED"));
}

TEST(Render, JsonHasTheDocumentedUnitsAndReadsBack) {
  const std::string json = to_json(sample("caf\xE9 \"x\""));
  for (const char* field : {R"("schema": 1)", R"("before_ms": 500.0)", R"("after_us": 96.0)",
                            R"("before_bytes": 1500000)", R"("verified": true)"}) {
    EXPECT_THAT(json, HasSubstr(field));
  }
  EXPECT_EQ(to_json(from_json(json)), json);
  EXPECT_THROW(from_json(json.substr(0, 100)), UserError);
  EXPECT_THAT([] { from_json(R"({"schema": 99})"); }, testing::ThrowsMessage<UserError>(HasSubstr("schema 99")));
}

TEST(Render, AReportOfTheFirstReleaseStillReads) {
  const Report report =
      from_json(R"({"schema": 1, "device": "Card", "is_cpu": false, "command": "a.c", "verified": true,
    "compared": ["output"], "before_ms": 4, "after_ms": 2, "directives_ms": 3, "runs": 1, "tuning_ms": 9,
    "wall": {"before_ms": 5, "after_ms": 3, "directives_ms": 4}, "placement": "", "advice": [], "notes": [], "patch": "",
    "transfers": {"before_bytes": 8, "after_bytes": 8, "sites": []},
    "regions": [{"file": "a.c", "line": 3, "name": "main_3", "shape": "64", "launches": 1, "before_us": 4, "after_us": 2,
      "directives_us": 3, "trials": 5, "failed_trials": 0, "before_schedule": "0 gang", "after_schedule": "seq",
      "directives_schedule": "seq", "notes": []}]})");
  EXPECT_THAT(to_html(report), testing::AllOf(HasSubstr("2.00× as fast"), HasSubstr("a.c:3"), Not(HasSubstr("nan"))));
  EXPECT_THAT(to_markdown(report), HasSubstr("Too few runs to give the uncertainty"));
}

TEST(Render, TheHeadlineGivesItsUncertaintyAndClaimsNoMoreThanWasShown) {
  Report report = sample();
  EXPECT_THAT(to_html(report),
              HasSubstr("Between 2.00× and 2.89× with 90% confidence, from 3 untuned and 3 tuned runs.<"));
  report.samples.after[0] = 490ms;
  EXPECT_THAT(to_html(report), HasSubstr("The gain may be noise."));
  report.program.after = report.program.before;
  report.verified = false;
  EXPECT_THAT(to_html(report), testing::AllOf(HasSubstr("<h1>No gain</h1>"), HasSubstr("NOT VERIFIED")));
  EXPECT_THAT(to_markdown(report), testing::StartsWith("# No gain, NOT VERIFIED\n"));
}

TEST(Render, UsersTextStaysTextInMarkdownAndOnATerminal) {
  const Report report = sample("<b>|[a](b)\n```\033[2J");
  const std::string markdown = to_markdown(report);
  EXPECT_THAT(markdown, HasSubstr(R"(| \<b\>\|\[a\](b) \`\`\`\\x1b\[2J:16 | 1000 |)"));
  EXPECT_THAT(markdown, HasSubstr("````diff\n<b>|[a](b)\n```\\x1b[2J\n````\n"));
  EXPECT_THAT(to_table(report), Not(HasSubstr("\033")));
}

TEST(Progress, OffATerminalOnlyEachRegionsLastStateIsPrinted) {
  const TemporaryFolder folder;
  std::FILE* log = std::fopen((folder.path() / "log").c_str(), "w");
  {
    Progress progress(log);
    progress.say("Profiling");
    progress.update({"a.c:1", 1, 10us, 10us, 9s});
    progress.update({"a.c:1", 2, 10us, 5us, 8s});
    progress.update({"a.c:9", 1, 2ms, 2ms, -1s});
  }
  std::fclose(log);
  EXPECT_EQ(read_file(folder.path() / "log"),
            "Profiling\n"
            "a.c:1: 2 trials, best 5.00 us (2.00x), 8 s left\n"
            "a.c:9: 1 trials, best 2.00 ms (1.00x), 0 s left\n");
}

}  // namespace
}  // namespace acctune::report
