// What a command line is expected to have: a man page, completion, colour only where wanted, and packages.
#include <gmock/gmock.h>

#include "common/workspace.h"
#include "support/shell_words.h"

namespace acctune::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

std::filesystem::path built(const std::string& part) {
  return std::filesystem::path(ACCTUNE_PROGRAM).parent_path().parent_path() / part;
}

TEST(ManPage, HoldsEveryLevelOfCommandAndPassesGroff) {
  const Outcome page =
      Workspace().run({"groff", "-man", "-ww", "-Tascii", "-P-cbou", built("share/man/man1/acctune.1")});
  EXPECT_EQ(page.errors, "");
  EXPECT_THAT(page.output, AllOf(HasSubstr("--check-with 'COMMAND'"), HasSubstr("acctune db export [OPTIONS] [FILE]"),
                                 HasSubstr("acctune db show solver.c:16"), Not(HasSubstr("replay-worker"))));
}

TEST(Completion, BashOffersCommandsOptionsAndValues) {
  const auto offered = [](const Words& words) {
    Words command = {
        "bash", "-c",
        R"(source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _acctune "$1"; echo -n "${COMPREPLY[*]}")",
        built("share/bash-completion/completions/acctune"), ACCTUNE_PROGRAM};
    command.insert(command.end(), words.begin(), words.end());
    return Workspace().run(command).output;
  };
  EXPECT_EQ(offered({"d"}), "db doctor");
  EXPECT_EQ(offered({"db", "--db", "a.db", "e"}), "export");
  EXPECT_EQ(offered({"tune", "a.c", "--bud"}), "--budget");
  EXPECT_EQ(offered({"tune", "--config", ""}), "quick default thorough");
  EXPECT_EQ(offered({"explain", "--emit", "=", "c"}), "cuda cpu");
  EXPECT_EQ(offered({"completion", ""}), "bash zsh fish");
  EXPECT_EQ(offered({"tune", "--db", ""}), "");
  EXPECT_EQ(offered({"tune", "a.c", "--", "--bud"}), "");
}

TEST(Colour, OnlyOnATerminalAndWithoutNoColor) {
  const Workspace workspace;
  workspace.write("a.c", "int main(void) { return absent(); }\n");
  const auto on_terminal = [&](const std::string& no_color) {
    const std::string command = join_command(Words{ACCTUNE_PROGRAM, "cc", "-Wall", "a.c"});
    return workspace.run({"script", "-qc", command, "/dev/null"}, {{"TERM", "xterm"}, {"NO_COLOR", no_color}}).output;
  };
  EXPECT_THAT(on_terminal(""), HasSubstr("acctune: \033[1;31merror:"));
  EXPECT_THAT(on_terminal("1"), AllOf(HasSubstr("acctune: error:"), Not(HasSubstr("\033["))));
  EXPECT_THAT(workspace.acctune({"cc", "a.c"}, {{"TERM", "xterm"}}).errors, Not(HasSubstr("\033")));
}

/// scripts/check-packages does this for each kind of installation, with the build tree deleted.
TEST(Package, TheDebTunesAnExampleWithItsOwnPartsAlone) {
  const Workspace workspace;
  ASSERT_TRUE(succeeded(workspace.run({"cpack", "--config", built("CPackConfig.cmake"), "-G", "DEB", "-B", "."})));
  ASSERT_TRUE(succeeded(workspace.run({"sh", "-c", "dpkg-deb --extract acctune_*.deb root"})));
  EXPECT_TRUE(workspace.has("root/usr/share/man/man1/acctune.1"));
  EXPECT_EQ(workspace.run({"find", "root", "-xtype", "l", "-o", "-lname", "/*"}).output, "");

  workspace.write("acctune.toml", "search.trials = 2\nsearch.least_share = 0.5\ncheck.runs = 1");
  const Outcome outcome = workspace.run(
      {"root/usr/bin/acctune", "tune", "root/opt/acctune/share/acctune/kernels/laplace.c", "--", "64", "2"},
      {{"LD_DEBUG", "libs"}, {"LD_DEBUG_OUTPUT", workspace.path("loaded")}, {"LD_LIBRARY_PATH", std::nullopt}});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.output, HasSubstr("Verified"));
  if (std::filesystem::exists(built("lib/acctune/acctune-fortran"))) {
    workspace.write("a.f90", "use openacc\nreal :: a(9)\n!$acc kernels\na = 1\n!$acc end kernels\nend\n");
    EXPECT_THAT(workspace.run({"root/usr/bin/acctune", "explain", "--device", "multicore", "a.f90"}).output,
                HasSubstr("a.f90:3"));
  }
  const std::string loaded = workspace.run({"sh", "-c", "cat loaded.* | grep 'calling init' | sort -u -k 4"}).output;
  EXPECT_THAT(loaded, AllOf(HasSubstr("root/opt/acctune/lib/libacctune.so"), Not(HasSubstr(built("lib").string()))));
}

}  // namespace
}  // namespace acctune::test
