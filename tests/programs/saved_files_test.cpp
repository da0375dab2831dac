// Sources as people really save them build, run and tune like clean ones.
#include <gmock/gmock.h>

#include "programs/devices.h"

namespace acctune::test {
namespace {

using testing::HasSubstr;

/// Its inner loop strides, so tuning has something to change.
constexpr std::string_view kClean = R"(#include <stdio.h>
static double from[700][700], to[700][700];
int main(void) {
  from[3][5] = 21; /* the seed */
  #pragma acc data copyin(from) copyout(to)
  for (int repeat = 0; repeat < 10; repeat++) {
    #pragma acc parallel loop gang \
        num_gangs(1) // one is enough?
    for (int j = 0; j < 700; j++) {
      #pragma acc loop vector
      for (int i = 0; i < 700; i++) to[i][j] = 2 * from[i][j];
    }
  }
  printf("%.1f at line %d\n", to[3][5], __LINE__);
}
)";
constexpr const char* kOutput = "42.0 at line 14\n";

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result(text);
  for (size_t at = result.find(from); at != std::string::npos; at = result.find(from, at + to.size())) {
    result.replace(at, from.size(), to);
  }
  return result;
}

/// A byte-order mark, CRLF, tabs, Latin-1 and no final newline.
std::string as_saved_on_windows(std::string_view clean) {
  clean.remove_suffix(1);
  return "\xEF\xBB\xBF" + replaced(replaced(replaced(clean, "\n", "\r\n"), "  ", "\t"), "seed", "caf\xE9");
}

std::string without_directives(const std::string& text) {
  std::string rest;
  std::istringstream lines(text);
  bool continues = false;
  for (std::string line; std::getline(lines, line);) {
    const bool is_directive = continues || line.find("#pragma acc") != std::string::npos;
    continues = is_directive && line.ends_with("\\\r");
    if (!is_directive) rest += line + '\n';
  }
  return rest;
}

TEST(SavedFiles, BuildAndRunAlike) {
  const std::vector<std::pair<std::string, std::string>> files = {
      {"my \"caf\xC3\xA9\" $(dir)/a b.c", std::string(kClean)},
      {"windows.c", as_saved_on_windows(kClean)},
      {"trailing_blanks.c", replaced(kClean, "\n", " \t\n")},
      {"spread.c", replaced(kClean, "#pragma acc", "# pragma\tacc /* x */")},
  };
  const Workspace workspace;
  for (const auto& [name, bytes] : files) {
    workspace.write(name, bytes);
    ASSERT_TRUE(succeeded(build(workspace, name, "program"))) << name;
    EXPECT_TRUE(prints(workspace, "program", {}, kOutput)) << name;
  }
}

TEST(SavedFiles, AreRewrittenThroughALinkAndKeepTheirMode) {
  namespace fs = std::filesystem;
  const Workspace workspace;
  const std::string real =
      "r\xC3\xA9"
      "el/heat flow.c";
  // Its transfers are sure to be cut, however noisy the clock is.
  const std::string original = as_saved_on_windows(
      replaced(replaced(kClean, "__LINE__", "14"), "  #pragma acc data copyin(from) copyout(to)\n", ""));
  workspace.write(real, original);
  fs::permissions(workspace.path(real), fs::perms::owner_all | fs::perms::group_read);
  fs::create_symlink(real, workspace.path("link.c"));
  ASSERT_TRUE(succeeded(workspace.acctune({"tune", "--budget", "3s", "--write", "link.c"})));
  EXPECT_TRUE(fs::is_symlink(workspace.path("link.c")));
  EXPECT_EQ(fs::status(workspace.path(real)).permissions(), fs::perms::owner_all | fs::perms::group_read);
  EXPECT_THAT(workspace.read(real), HasSubstr("#pragma acc data"));
  EXPECT_EQ(without_directives(workspace.read(real)), without_directives(original));
}

TEST(SavedFiles, Utf16IsRefusedByName) {
  const Workspace workspace;
  workspace.write("wide.c", std::string("\xFF\xFEi\0n\0t\0", 8));
  const Outcome outcome = build(workspace, "wide.c", "program");
  EXPECT_EQ(outcome.exit_status, 1);
  EXPECT_THAT(outcome.errors, HasSubstr("UTF-16"));
}

TEST(SavedFiles, TuningChangesOnlyDirectives) {
  const Workspace workspace;
  const std::string original = as_saved_on_windows(replaced(kClean, "__LINE__", "14"));
  workspace.write("my dir/a b.c", original);
  ASSERT_TRUE(succeeded(workspace.acctune({"tune", "--budget", "5s", "my dir/a b.c"})));
  EXPECT_EQ(workspace.read("my dir/a b.c"), original);

  const std::string tuned = workspace.read("acctune-out/tuned/a b.c");
  EXPECT_EQ(without_directives(tuned), without_directives(original));
  EXPECT_THAT(tuned, HasSubstr("// one is enough?\r\n"));
  ASSERT_TRUE(succeeded(workspace.run({"patch", "-p1", "-i", "acctune-out/tuned.patch"})));
  EXPECT_EQ(workspace.read("my dir/a b.c"), tuned);
  EXPECT_TRUE(succeeded(workspace.run({"gcc", "-fopenacc", "-c", "my dir/a b.c"})));
  ASSERT_TRUE(succeeded(build(workspace, "my dir/a b.c", "program")));
  EXPECT_TRUE(prints(workspace, "program", {}, kOutput));
}

}  // namespace
}  // namespace acctune::test
