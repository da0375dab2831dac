#include "search/settings.h"

#include <gmock/gmock.h>

#include "common/workspace.h"
#include "support/error.h"

namespace acctune::search {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::HasSubstr;

Settings load(const std::string& config) { return load_settings(test::in_repository("configs"), config); }

Settings load_text(std::string_view text) {
  const test::Workspace workspace;
  workspace.write("mine.toml", text);
  return load(workspace.path("mine.toml"));
}

std::string refusal_of(std::string_view text) {
  try {
    load_text(text);
    return "accepted";
  } catch (const UserError& error) {
    return error.what();
  }
}

TEST(Settings, PresetsGrowInEffort) {
  EXPECT_LT(load("quick").budget, load("default").budget);
  EXPECT_LT(load("default").trials, load("thorough").trials);
  EXPECT_EQ(load("quick").strategy, "gaussian-process");
}

TEST(Settings, AFileChangesOnlyWhatItNames) {
  const Settings settings = load_text(
      "\xef\xbb\xbf"
      "budget = 90\r\n[search]\r\n\tstrategy = 'random'\r\ncapture_gb = 2");
  EXPECT_EQ(settings.budget, 90s);
  EXPECT_EQ(settings.strategy, "random");
  EXPECT_EQ(settings.capture_limit, Bytes(2'000'000'000));
  EXPECT_EQ(settings.trials, load("default").trials);
}

TEST(Settings, CommentsMayBeInLatin1) {
  const Settings settings =
      load_text("# l'\xe9t\xe9\ncheck.files = ['#1', \"\\\"#2\", '''#3'''', ''] # \xe9\nseed = 7");
  EXPECT_THAT(settings.compared_files, testing::ElementsAre("#1", "\"#2", "#3'", ""));
  EXPECT_EQ(settings.seed, 7);
  EXPECT_THAT(refusal_of("\ncheck.files = ['\xe9']"), AllOf(HasSubstr("mine.toml:2:"), HasSubstr("utf-8")));
}

TEST(Settings, MistakesNameTheirLineAndTheFix) {
  EXPECT_THAT(refusal_of("[search]\n\ntrails = 4"), AllOf(HasSubstr("mine.toml:3:1"), HasSubstr("'search.trials'?")));
  EXPECT_THAT(refusal_of("trials = 4"), HasSubstr("'search.trials'?"));
  EXPECT_THAT(refusal_of("[search]\nbatch = 0"), AllOf(HasSubstr("mine.toml:2:"), HasSubstr("from 1 to")));
  EXPECT_THAT(refusal_of("[search]\nleast_gain = '2%'"), HasSubstr("a number from 0 to 1"));
  EXPECT_THAT(refusal_of("[search]\nstrategy = 'genetic'"), HasSubstr("\"exhaustive\""));
  EXPECT_THAT(refusal_of("\nbudget = 60s"), HasSubstr("mine.toml:2:"));
}

TEST(Settings, ASearchPastTheStatedLimitsIsRefused) {
  for (const auto& [key, most] : {std::pair{"search.pool", 100'000},
                                  {"search.trials", 100'000},
                                  {"search.batch", 256},
                                  {"search.finalists", 32},
                                  {"check.runs", 100}}) {
    const std::string setting = std::string(key) + " = ";
    EXPECT_NO_THROW(load_text(setting + std::to_string(most)));
    EXPECT_THAT(refusal_of(setting + std::to_string(most + 1)), HasSubstr("from 1 to " + std::to_string(most)));
  }
}

TEST(Settings, RegionsAreFoundByTheEndOfTheirPathAndTheLastRuleWins) {
  const Settings settings = load_text(
      "[[region]]\nat = 'solver.c'\nskip = true\n"
      "[[region]]\nat = './src/solver.c:16'\npin = '0 gang vector(64)'\n");
  EXPECT_EQ(rule_for(settings, "/home/src/solver.c", 16)->pin, "0 gang vector(64)");
  EXPECT_EQ(rule_for(settings, "src/solver.c", 17)->position.line, 1);
  EXPECT_EQ(rule_for(settings, "other/solver.c", 16)->pin, "");
  EXPECT_EQ(rule_for(settings, "src/my_solver.c", 16), nullptr);
}

TEST(Settings, MistakesInTheProgramAndItsRegionsNameTheirLine) {
  EXPECT_THAT(refusal_of("[program]\nsorces = ['a.c']"), AllOf(HasSubstr(":2:1"), HasSubstr("'program.sources'?")));
  EXPECT_THAT(refusal_of("[program]\nsources = 'a.c'"), AllOf(HasSubstr(":2:"), HasSubstr("a list such as")));
  EXPECT_THAT(refusal_of("[program]\ninputs = ['-n', '4']"), HasSubstr("a list of arguments for each input"));
  EXPECT_THAT(refusal_of("[[region]]\nat = 'a.c:1'\nskpi = true"),
              AllOf(HasSubstr(":3:1"), HasSubstr("'region.skip'?")));
  EXPECT_THAT(refusal_of("[[region]]\nat = 'a.c:one'\nskip = true"), AllOf(HasSubstr(":2:"), HasSubstr("solver.c:16")));
  EXPECT_THAT(refusal_of("[[region]]\nat = 'a.c'\npin = 'fast'"), HasSubstr(":3:"));
  EXPECT_THAT(refusal_of("\n[[region]]\nat = 'a.c'"), AllOf(HasSubstr(":2:"), HasSubstr("either 'skip' or 'pin'")));
  EXPECT_THAT(refusal_of("[region]\nat = 'a.c'"), HasSubstr("headed [[region]]"));
}

TEST(Settings, TheProjectsFileLiesBetweenTheDefaultsAndThePreset) {
  const test::Workspace workspace;
  workspace.write("acctune.toml", "budget = '7m'\nseed = 9\nprogram.inputs = [['-n', 64], []]");
  const auto with = [&](const std::string& config) {
    return load_settings(test::in_repository("configs"), config, workspace.path("acctune.toml"));
  };
  EXPECT_EQ(with("default").budget, 7min);
  EXPECT_EQ(with("quick").budget, load("quick").budget);
  EXPECT_EQ(with("quick").seed, 9);
  EXPECT_THAT(with("quick").program.inputs, testing::ElementsAre(test::Words{"-n", "64"}, test::Words{}));
}

TEST(Settings, Durations) {
  EXPECT_EQ(parse_duration("1.5m"), 90s);
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration("2h"), 7200s);
  for (const char* text : {"", "s", "0", "-5s", "5 days", "inf", "nan", "1,5m"}) {
    EXPECT_THROW(parse_duration(text), UserError) << text;
  }
}

}  // namespace
}  // namespace acctune::search
