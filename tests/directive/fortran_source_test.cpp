#include "directive/fortran_source.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "directive/fortran_statements.h"
#include "directive/print.h"
#include "support/files.h"

namespace acctune::directive {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr FortranLayout kFree{};
constexpr FortranLayout kFixed{.form = SourceForm::Fixed, .columns = 72};

/// Each statement as "label|text", with directives in their standard spelling.
std::vector<std::string> read(std::string_view bytes, const FortranLayout& layout) {
  FortranSource source = read_fortran(bytes, "absent.f90", layout);
  std::vector<std::string> statements;
  statements.reserve(source.statements.size());
  for (const FortranStatement& statement : source.statements) {
    statements.push_back(statement.kind == LineKind::Directive
                             ? "acc " + to_string(parse(statement, source.warnings), Dialect::Fortran)
                             : statement.label + '|' + statement.text);
  }
  return statements;
}

std::string error_of(std::string_view bytes, const FortranLayout& layout) {
  try {
    return "accepted: " + testing::PrintToString(read(bytes, layout));
  } catch (const UserError& error) {
    return error.what();
  }
}

TEST(FreeForm, JoinsAndSplitsStatements) {
  EXPECT_THAT(read("a = 1; 010 b = &  ! why\n\n  ! more\n  & 2;\nca&\n&ll f('x!;&  \n  &y', \"it's\") ! '\n", kFree),
              ElementsAre("|a = 1", "10|b =  2", "|call f('x!;y', \"it's\")"));
}

TEST(FreeForm, ReadsDirectivesInAnyCaseAndOfAnyLength) {
  const std::string name(200, 'x');
  EXPECT_THAT(read("  !$ACC Parallel LOOP & ! first\n! note\n\t!$acc & COPY(A) &\n!$acc private(" + name +
                       ")\n!$acc EndParallel\n!$accent\n! $acc loop\n",
                   kFree),
              ElementsAre("acc parallel loop copy(A) private(" + name + ")", "acc end parallel"));
}

TEST(FreeForm, TellsABrokenWordFromTwoClauses) {
  EXPECT_THAT(read("!$acc parallel loop gang&\n!$acc&vector copy&\n!$acc&in(al&\n!$acc&pha)\n", kFree),
              ElementsAre("acc parallel loop gang vector copyin(alpha)"));
}

TEST(FreeForm, GivesTheSameForFilesAsWindowsSavesThem) {
  EXPECT_EQ(read("\xEF\xBB\xBF!$acc data &\r\n!$acc copy(a)\r\nx = &\r\n1", kFree),
            read("!$acc data &\n!$acc copy(a)\nx = &\n1\n", kFree));
}

TEST(FreeForm, ConditionalLines) {
  const std::string text = "!$ a = 1\n!@acc b = 2\n!$omp barrier\n";
  EXPECT_THAT(read(text, kFree), ElementsAre("|b = 2", "|!$omp barrier"));
  EXPECT_THAT(read(text, {.has_openmp = true}), ElementsAre("|a = 1", "|b = 2", "|!$omp barrier"));
}

TEST(FixedForm, ReadsColumns) {
  const std::string text =
      fmt::format("C comment\n{:<72}SEQ00010\n* more\n     !  + 2 ! why\n 1 0 0CONTINUE\n", "      A = 1");
  const std::vector<std::string> statements = read(text, kFixed);
  ASSERT_THAT(statements, ElementsAre(testing::MatchesRegex("\\|A = 1 +\\+ 2"), "10|CONTINUE"));
  EXPECT_THAT(read("10\tA = 1\n\t1+ 2\nD     B = 1\n", kFixed), ElementsAre("10|A = 1+ 2"));
}

TEST(FixedForm, PadsStringsAndKnowsHollerith) {
  EXPECT_THAT(read("      S = 'A\n     &B'\n", kFixed), ElementsAre("|S = 'A" + std::string(60, ' ') + "B'"));
  EXPECT_THAT(read("   10 FORMAT(5HI'M!;) ! x\n      REAL*8H ! y\n", kFixed),
              ElementsAre("10|FORMAT(5HI'M!;)", "|REAL*8H"));
}

TEST(FixedForm, ReadsAllThreeSentinels) {
  EXPECT_THAT(read("C$ACC PARALLEL LOOP\nc\n*$acc+GANG\n!$acc&copy(a,\n!$acc1 b)\n!$acc0end parallel\n", kFixed),
              ElementsAre("acc parallel loop gang copy(a, b)", "acc end parallel"));
}

TEST(FixedForm, NeverDropsADirectiveSilently) {
  EXPECT_THAT(error_of(fmt::format("{:<72}private(t)\n", "!$acc loop"), kFixed),
              HasSubstr("1:73: error: this directive runs past column 72"));
  EXPECT_THAT(read(fmt::format("{:<72}ABC00010\n", "!$acc loop"), kFixed), ElementsAre("acc loop"));
  const FortranSource indented = read_fortran("      !$acc loop\n", "absent.f", kFixed);
  ASSERT_EQ(indented.warnings.size(), 1U);
  EXPECT_THAT(render(indented.warnings[0]), HasSubstr("column 1"));
}

TEST(FortranSource, ErrorsPointIntoContinuationLines) {
  EXPECT_THAT(error_of("x = 1\n!$acc parallel &\n  !$acc  colapse(2)\n", kFree),
              HasSubstr("absent.f90:3:10: error: unknown clause"));
  EXPECT_THAT(error_of("!$acc loop &\ndo i = 1, 2\n", kFree), HasSubstr("1:12: error: this directive ends in '&'"));
  EXPECT_THAT(error_of("x = &\n!$acc loop\n1\n", kFree), HasSubstr("2:1: error: a directive cannot stand between"));
  EXPECT_THAT(error_of("x = &\n", kFree), HasSubstr("1:5: error: the file ends"));
  EXPECT_THAT(error_of("program p\n", kFixed), HasSubstr("1:1: error:"));
  EXPECT_THAT(error_of(std::string("\xFF\xFEx\0", 4), kFree), HasSubstr("UTF-16"));
}

TEST(FortranSource, FollowsIncludesAndLineMarkers) {
  const TemporaryFolder folder;
  write_file(folder.path() / "my part.inc", "\n  b = 2\n");
  write_file(folder.path() / "loop.inc", "include 'loop.inc'\n");
  const FortranSource source = read_fortran("# 40 \"other.F90\"\n a = 1\nINCLUDE \"my part.inc\" ! here\nc = 3\n",
                                            "absent.f90", kFree, {folder.path()});
  ASSERT_EQ(source.statements.size(), 3U);
  EXPECT_EQ(to_string(source.statements[0].begin), "other.F90:40:2");
  EXPECT_EQ(to_string(source.statements[1].end), (folder.path() / "my part.inc:2:8").string());
  EXPECT_EQ(to_string(source.statements[2].position(4)), "other.F90:42:5");
  EXPECT_THAT(source.files, ElementsAre("absent.f90", folder.path() / "my part.inc"));
  EXPECT_THAT(error_of("include 'none.h'\n", kFree), HasSubstr("there is no file 'none.h'"));
  EXPECT_THAT(error_of(fmt::format("include '{}/loop.inc'\n", folder.path().string()), kFree),
              HasSubstr("includes itself"));
}

TEST(FortranStatements, FindsModules) {
  const FortranModules modules = modules_of(read_fortran(
      "MODULE Grid\nuse kinds, only: wp\nuse, intrinsic :: iso_c_binding\nmodule procedure add\nuser = 1\nuse(1) = 2\n"
      "use grid\nUSE :: kinds\nsubmodule (grid:halo) edges\n",
      "absent.f90", kFree));
  EXPECT_THAT(modules.defined, ElementsAre("grid", "grid@edges"));
  EXPECT_THAT(modules.used, ElementsAre(testing::FieldsAre("kinds", testing::_, false),
                                        testing::FieldsAre("iso_c_binding", testing::_, true),
                                        testing::FieldsAre("grid@halo", testing::_, false)));
}

TEST(FortranStatements, AttachCallsBecomeDirectives) {
  FortranSource source = read_fortran(
      "CALL ACC_ATTACH(s(i, 1)%p)\nif (f(1) > 0) call acc_detach_finalize_async(s%p, q)\n"
      "call acc_attached(p)\nprint *, 'call acc_attach(p)'\n",
      "absent.f90", kFree);
  turn_attach_calls_into_directives(source);
  EXPECT_EQ(source.statements[0].text, "enter data attach(s(i, 1)%p)");
  EXPECT_EQ(source.statements[1].text, "exit data detach(s%p) finalize async(q) if(f(1) > 0)");
  EXPECT_EQ(write_source(source), "# 3 \"absent.f90\"\ncall acc_attached(p)\nprint *, 'call acc_attach(p)'\n");
}

}  // namespace
}  // namespace acctune::directive
