// Judging the files that a program writes, and the lines of several ranks.
#include <gmock/gmock.h>

#include "search/agreement.h"
#include "support/error.h"
#include "support/files.h"

namespace acctune::search {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::Optional;

Observed writing(std::optional<std::string> bytes) { return {.files = {{"result.dat", std::move(bytes)}}}; }

TEST(AgreementOnFiles, TextIsComparedLikeOutput) {
  ExpectedOutcome expected({.relative = 1e-5}, {});
  expected.add(writing("sum 1.00000000\n"));
  EXPECT_EQ(expected.judge(writing("sum 1.00000010\n")).difference, std::nullopt);
  EXPECT_THAT(expected.judge(writing("sum 1.10000000\n")).difference, Optional(HasSubstr("result.dat")));
  EXPECT_THAT(expected.judge(writing(std::nullopt)).difference, Optional(HasSubstr("missing")));
  EXPECT_THROW(expected.add(writing(std::nullopt)), UserError);
}

TEST(AgreementOnFiles, OtherFilesAreComparedByTheBytesThatAreSteady) {
  ExpectedOutcome expected({.relative = 1}, {});
  expected.add(writing("a\0001.5"s));
  expected.add(writing("b\0001.5"s));
  EXPECT_EQ(expected.judge(writing("c\0001.5"s)).difference, std::nullopt);
  EXPECT_THAT(expected.judge(writing("a\0001.6"s)).difference, Optional(HasSubstr("byte 4")));
  EXPECT_THAT(expected.judge(writing("a\0001."s)).difference, Optional(HasSubstr("4 bytes instead of 5")));
}

TEST(AgreementOnFiles, AFileLeftByAnEarlierRunDoesNotCount) {
  const TemporaryFolder folder;
  const std::vector<std::string> names = {"result.dat"};
  const auto file_after = [&](const char* script) {
    return run_and_observe({.arguments = {"sh", "-c", script}, .folder = folder.path()}, names).files.at(names[0]);
  };
  EXPECT_EQ(file_after("echo 1 > result.dat"), "1\n");
  EXPECT_EQ(file_after("echo 1 > result.dat"), "1\n");
  const auto date = std::filesystem::last_write_time(folder.path() / names[0]);
  EXPECT_EQ(file_after("true"), std::nullopt);
  EXPECT_TRUE(std::filesystem::last_write_time(folder.path() / names[0]) == date);
}

TEST(AgreementOfRanks, LinesMayComeInAnyOrder) {
  const auto printing = [](const char* text) { return Observed{{.output = text}, {}, true}; };
  ExpectedOutcome expected({.relative = 1e-5}, {});
  expected.add(printing("rank 0 has 2.50\nrank 1 has 1.50\n"));
  EXPECT_EQ(expected.judge(printing("rank 1 has 1.50\nrank 0 has 2.50\n")).difference, std::nullopt);
  EXPECT_NE(expected.judge(printing("rank 1 has 2.50\nrank 0 has 1.50\n")).difference, std::nullopt);
}

}  // namespace
}  // namespace acctune::search
