#include <gmock/gmock.h>

#include "support/error.h"
#include "support/process.h"
#include "support/shell_words.h"
#include "support/terminal.h"

namespace acctune {
namespace {

using testing::ElementsAre;

TEST(ShellWords, QuotesAreReadAsAShellReadsThemAndNothingIsExpanded) {
  EXPECT_THAT(split_command(R"( cc  -DA=\"x\" 'a\b' "c\d\"" '' $(date) *)"),
              ElementsAre("cc", R"(-DA="x")", R"(a\b)", R"(c\d")", "", "$(date)", "*"));
  EXPECT_THROW(split_command("cc 'open"), UserError);
}

TEST(ShellWords, AJoinedCommandMeansTheSameToAShell) {
  const std::vector<std::string> words = {"printf", "%s|", "it's", "$(echo no)", "a b", "", "\"\\", "~"};
  EXPECT_EQ(split_command(join_command(words)), words);
  EXPECT_EQ(run({.arguments = {"sh", "-c", join_command(words)}}).output, "it's|$(echo no)|a b||\"\\|~|");
}

TEST(Terminal, ControlCharactersAreSpeltOut) { EXPECT_EQ(printable("é\033[2J\ta\n"), "é\\x1b[2J\ta\n"); }

}  // namespace
}  // namespace acctune
