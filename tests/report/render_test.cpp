#include "report/render.h"

#include <gmock/gmock.h>

#include "report/progress.h"
#include "support/error.h"
#include "support/files.h"

namespace acctune::report {
namespace {

using testing::HasSubstr;
using testing::Not;
using namespace std::chrono_literals;

Report sample(const std::string& text = "src/jacobi.c") {
  return {.device = text,
          .command = text,
          .verified = true,
          .compared = {text},
          .program = {500ms, 200ms, 250ms},
          .transferred_before = Bytes(1'500'000),
          .regions = {{.file = text,
                       .line = 16,
                       .name = text,
                       .shape = text,
                       .launches = 1000,
                       .before = 1200us,
                       .after = 96us,
                       .directives = 120us,
                       .trials = 40,
                       .after_schedule = text,
                       .notes = {text}}},
          .notes = {text},
          .patch = text};
}

TEST(Render, TheTableAlignsTimesAndGains) {
  EXPECT_THAT(to_table(sample()),
              HasSubstr("Region       Launches   Before  Database    Gain  Directives    Gain  Trials\n"
                        "jacobi.c:16      1000  1.20 ms   96.0 us  12.50x      120 us  10.00x      40\n"
                        "Program                 500 ms    200 ms   2.50x      250 ms   2.00x\n"));
  EXPECT_THAT(to_table(sample()), HasSubstr("Transfers: 1.50 MB before, 0 B after."));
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
