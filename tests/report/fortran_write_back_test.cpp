#include <fmt/core.h>
#include <gmock/gmock.h>

#include "report/write_back.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"

namespace acctune::report {
namespace {

using testing::HasSubstr;

class FortranWriteBack : public testing::Test {
 protected:
  static Position at(int line, int column = 1) { return {FileName("main"), line, column}; }
  static ir::DirectiveSite site(int line, bool combined = false) { return {at(line), combined, true}; }

  static ir::DirectiveEdits flat(int line) {
    return {.construct = site(line, true),
            .sizes = ir::SizeEdit{.lanes = 128},
            .loops = {{.site = site(line, true), .levels = {.gang = true, .vector = true}}}};
  }

  void use_fixed_form() {
    file_.notation = ir::Notation::FixedForm;
    file_.columns = 72;
  }

  Rewrite rewrite(const std::string& bytes, const std::vector<ir::DirectiveEdits>& edits,
                  const std::vector<ir::StatementEdit>& placement = {}) {
    write_file(file_.absolute_path, bytes);
    file_.hash = content_hash(bytes);
    return rewrite_sources(std::vector{file_}, edits, placement);
  }

  std::string rewritten(const std::string& bytes, const ir::DirectiveEdits& edits) {
    return rewrite(bytes, {edits}).files.at(0).after;
  }

  void expect_gfortran_accepts(const std::string& bytes) const {
    write_file(file_.absolute_path, bytes);
    const Outcome outcome =
        run({.arguments = {"gfortran", "-fopenacc", "-fsyntax-only", "-x", "f95",
                           file_.notation == ir::Notation::FixedForm ? "-ffixed-form" : "-ffree-form",
                           file_.absolute_path}});
    EXPECT_TRUE(outcome.succeeded()) << outcome.errors << bytes;
  }

 private:
  TemporaryFolder folder_;
  ir::SourceFile file_{
      .path = "main", .absolute_path = folder_.path() / "main", .notation = ir::Notation::FreeForm, .columns = 132};
};

TEST_F(FortranWriteBack, KeepsCaseCommentsAndLineBreaks) {
  const std::vector<std::pair<std::string, std::string>> directives = {
      {"  !$acc parallel loop\n", "  !$acc parallel loop gang vector vector_length(128)\n"},
      {"!$ACC PARALLEL LOOP WORKER COPY(Rho) ! why\r\n",
       "!$ACC PARALLEL LOOP GANG VECTOR VECTOR_LENGTH(128) COPY(Rho) ! why\r\n"},
      {"!$acc parallel loop &\n! between\n!$acc  copy(a)    & ! data\n!$acc& num_gangs(2)\n",
       "!$acc parallel loop gang vector &\n! between\n!$acc  copy(a)    & ! data\n!$acc& vector_length(128)\n"},
      {"!$acc parallel loop gang num_gangs(2) &\n  !$acc worker ! slow\nx\n",
       "!$acc parallel loop gang vector vector_length(128)\n  ! slow\nx\n"},
      {"!$acc parallel loop GANG  vector   vector_length(128)  &\n!$acc  copy(a)\n",
       "!$acc parallel loop GANG  vector   vector_length(128)  &\n!$acc  copy(a)\n"},
  };
  for (const auto& [before, after] : directives) EXPECT_EQ(rewritten(before, flat(1)), after);
}

TEST_F(FortranWriteBack, StaysWithinTheLastColumnOfEitherForm) {
  std::string names;
  for (int index = 0; index < 30; ++index) names += fmt::format("{}array{}", index == 0 ? "" : ",", index);
  const std::string loop = "      do i = 1, 9\n      end do\n      end\n";
  const std::string free = rewritten(fmt::format("!$acc parallel loop copy({})\n{}", names, loop), flat(1));
  EXPECT_THAT(free, HasSubstr("vector_length(128) &\n!$acc& copy(array0,"));
  expect_gfortran_accepts(free);

  use_fixed_form();
  const std::string fixed = rewritten(
      fmt::format("{:<72}SEQ00010\n{}", "C$ACC PARALLEL LOOP COPY(ALPHA, BETA, GAMMA, DELTA, EPSILON)", loop), flat(1));
  EXPECT_EQ(fixed,
            fmt::format("{:<72}SEQ00010\n{:<72}SEQ00010\n{}", "C$ACC PARALLEL LOOP GANG VECTOR VECTOR_LENGTH(128)",
                        "C$ACC& COPY(ALPHA, BETA, GAMMA, DELTA, EPSILON)", loop));
  expect_gfortran_accepts(fixed);
}

TEST_F(FortranWriteBack, AddsAndRemovesLoopDirectives) {
  const std::string source =
      "logical ok\n!$ACC KERNELS\nrows: do j = 1, 9\n  !$ACC LOOP PRIVATE(T) ! inner\n  do i = 1, 9\n    t = i\n  end "
      "do\nend do rows\n"
      "!$ACC END KERNELS\nend\n";
  const ir::DirectiveEdits edits{.construct = site(2),
                                 .loops = {{.loop = at(3),
                                            .site = {.editable = true},
                                            .levels = {.gang = true},
                                            .collapse = 2,
                                            .privates = {"t"},
                                            .reductions = {{ir::Reducer::And, "ok"}}},
                                           {.loop = at(5, 3), .site = site(4), .absorbed = true}}};
  const std::string after = rewritten(source, edits);
  EXPECT_THAT(
      after,
      HasSubstr(
          "KERNELS\n!$ACC LOOP GANG COLLAPSE(2) PRIVATE(T) REDUCTION(.AND.:OK)\nrows: do j = 1, 9\n  ! inner\n  do i"));
  expect_gfortran_accepts(after);
}

TEST_F(FortranWriteBack, LeavesToTheDatabaseWhatItCannotEdit) {
  const ir::DirectiveEdits above_loop{
      .construct = site(1), .loops = {{.loop = at(2, 8), .site = {.editable = true}, .levels = {.gang = true}}}};
  for (const char* loop : {"x = 1; do i = 1, 9\n", "10     do i = 1, 9\n", "       a(:) = 0\n"}) {
    EXPECT_EQ(rewrite(std::string("!$acc kernels\n") + loop, {above_loop}).notes.size(), 1) << loop;
  }
  const Rewrite split = rewrite("!$acc parallel loop &\n#ifdef A\n!$acc gang\n#endif\n", {flat(1)});
  ASSERT_EQ(split.notes.size(), 1U);
  EXPECT_THAT(split.notes[0].message, HasSubstr("the preprocessor"));
}

TEST_F(FortranWriteBack, PlacesDataAroundStatements) {
  const std::string source =
      "real a(9)\ndo k = 1, 9\n  !$acc parallel loop\n  do i = 1, 9\n  end do\n  a(1) = k\nend do\nend\n";
  const std::string after = rewrite(source, {flat(3)},
                                    {{.begin = at(2), .end = at(7, 7), .before = {"data copy(a)"}, .after = {"wait"}},
                                     {.begin = at(3, 3), .end = at(5, 9), .clause = "async"},
                                     {.begin = at(6, 3), .end = at(6, 11), .after = {"update device(a(1:1))"}}})
                                .files.at(0)
                                .after;
  EXPECT_EQ(after,
            "real a(9)\n!$acc data copy(a)\ndo k = 1, 9\n  !$acc parallel loop gang vector vector_length(128) async\n  "
            "do i = 1, 9\n"
            "  end do\n  a(1) = k\n  !$acc update device(a(1:1))\nend do\n!$acc end data\n!$acc wait\nend\n");
  expect_gfortran_accepts(after);
}

TEST_F(FortranWriteBack, MakesABlockOfAOneLineIf) {
  const auto placed = [&](const std::string& source, Position begin, Position end) {
    const std::string after =
        rewrite(source, {}, {{.begin = begin, .end = end, .before = {"update self(a)"}}}).files.at(0).after;
    expect_gfortran_accepts(after);
    return after;
  };
  EXPECT_EQ(placed("  if (k > 1) print *, a ! why\nend\n", at(1, 13), at(1, 24)),
            "  if (k > 1) then\n!$acc update self(a)\n    print *, a ! why\n  end if\nend\n");
  EXPECT_EQ(placed("if (k > 1) & ! (rare)\n  & print *, a\nend\n", at(1, 11), at(2, 15)),
            "if (k > 1) then ! (rare)\n!$acc update self(a)\n    print *, a\nend if\nend\n");
  use_fixed_form();
  EXPECT_EQ(placed("      IF (K .GT. 1)\n     $  PRINT *, A\n      END\n", at(1, 20), at(2, 19)),
            "      IF (K .GT. 1) THEN\n!$acc update self(a)\n        PRINT *, A\n      END IF\n      END\n");
}

}  // namespace
}  // namespace acctune::report
