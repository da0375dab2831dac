// What the patch's directives may say, where only their text shows whether they are right.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "placement/placed_program.h"

namespace acctune::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// The parts of a program whose loop advances the arrays a and b.
struct Parts {
  std::string above;
  std::string before;
  std::string inside;
  std::string after = R"(  printf("%ld %ld\n", a[0], b[0]);)";
  std::string below;
};

class Patch : public testing::Test {
 protected:
  std::string patched(const Parts& parts) {
    program.write("a.c", fmt::format(R"({}
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
static void advance(int n, long *v) {{
#pragma acc parallel loop copy(v[0:n])
  for (int i = 0; i < n; i++) v[i] += i;
}}
int main(int argc, char **argv) {{
  const int n = atoi(argv[argc - 1]);
  long *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b);
{}
  for (int t = 0; t < 4; t++) {{
    advance(n, a);
    advance(n, b);
{}
  }}
{}
}}
{}
)",
                                     parts.above, parts.before, parts.inside, parts.after, parts.below));
    program.analyse({"a.c"}, {"300"});
    return program.rewritten(program.placements().at(0));
  }

  PlacedProgram program{"multicore"};
};

TEST_F(Patch, HoistsNoSectionWhoseLengthMayBeNegative) {
  EXPECT_THAT(patched({.before = "long *c = calloc(n, sizeof *c), *d = calloc(n + 9, sizeof *d);",
                       .inside = "if (n > 2) {\n#pragma acc parallel loop copy(c[1:n-2], d[1:n])\n"
                                 "for (int i = 1; i < n - 1; i++) c[i] += d[i]++;\n}"}),
              HasSubstr("data copy(a[0:n], b[0:n]) copyin(c[0:n], d[0:(n) + 9])"));
}

TEST_F(Patch, HoistsNoSectionAboveACheckThatExits) {
  EXPECT_THAT(
      patched({.above = "static void twice(int m, long *v);",
               .after = "twice(argc, a);",
               .below = "static void twice(int m, long *v) { if (m > 9) abort(); advance(m, v); advance(m, v); }"}),
      Not(HasSubstr("a[0:argc]")));
}

TEST_F(Patch, UpdatesTheSectionIfAConversionMayChangeTheSubscript) {
  const std::string above = "static void set(long *v, unsigned char cell) { v[cell] = 1; }";
  EXPECT_THAT(patched({.above = above, .inside = "set(a, t + 254);\nset(b, 2.5);"}),
              AllOf(HasSubstr("update device(a[0:n])"), HasSubstr("update device(b[0:n])")));
}

TEST_F(Patch, MultipliesInTheTypeOfTheCallee) {
  EXPECT_THAT(patched({.above = "static void set(long *v, long row) { v[row * 8] = 1; }", .inside = "set(a, t);"}),
              HasSubstr("update device(a[((long)t) * 8:1])"));
}

TEST_F(Patch, ReadsNoElementBeforeItsSubscriptIsChecked) {
  const std::string above = "void need(int is_right);\nstatic void show(long *v, int n, int k);";
  const auto with = [&](std::string_view check) {
    return patched({.above = above,
                    .inside = "show(a, n, t);\nneed(b[t] >= 0);",
                    .below = fmt::format("void need(int is_right) {{ if (!is_right) exit(2); }}\n"
                                         "static void show(long *v, int n, int k) {{\n{};\nprintf(\"%ld\", v[k]);\n}}",
                                         check)});
  };
  for (const std::string_view check : {"need(k < n)", "assert(k < n)"})
    EXPECT_THAT(with(check), AllOf(HasSubstr("update self(a[0:n])"), HasSubstr("update self(b[t:1])")));
}

TEST_F(Patch, NamesNothingThatIsOutOfScope) {
  const std::string text = patched({.above = "static long early[8];\nstatic void mix(void), set(long *v);",
                                    .inside = "mix();\nset(a);",
                                    .below = R"(static long late[8];
static void set(long *v) {
  enum { kFew = 8 };
  v[kFew] = 0;
}
static void mix(void) {
  static long own[8];
#pragma acc parallel loop copy(early, late, own)
  for (int i = 0; i < 8; i++) early[i] += late[i]++ + own[i]++;
})"});
  EXPECT_THAT(text, AllOf(HasSubstr("data copy(a[0:n], b[0:n]) copyin(early)\n"), HasSubstr("update device(a[0:n])")));
}

TEST_F(Patch, LeavesOutAnArrayThatAnotherBuildUses) {
  const std::vector<Parts> uses = {
      {.inside = "#ifdef VERBOSE\nprintf(\"%ld\", a[1]);\n#endif\n#if 0\nb[0]++;\n#endif"},
      {.above = "#define NDEBUG", .inside = "assert(b != NULL && a[1] > t);"},
      {.above = "#ifdef VERBOSE\n#define TRACE() show(a)\n#else\n#define TRACE()\n#endif", .inside = "TRACE();"},
      {.above = "long *g;\n#ifdef VERBOSE\nvoid dump(void) { show(g); }\n#endif",
       .before = "g = a;",
       .inside = "#ifndef _OPENACC\nb[0]++;\n#elif defined VERBOSE\ndump();\n#endif"}};
  for (const Parts& parts : uses) {
    EXPECT_THAT(patched(parts), HasSubstr("data copy(b[0:n])\n"));
    EXPECT_THAT(program.in_source(program.boldest()).refusals.at(0).obstacle.reason, HasSubstr("other macros"));
  }
}

TEST_F(Patch, CopiesBackWhatAnotherBuildReadsAfterwards) {
  EXPECT_THAT(patched({.after = "#ifdef DUMP\nprintf(\"%ld\", a[1]);\n#endif"}),
              HasSubstr("data copy(a[0:n]) copyin(b[0:n])"));
}

TEST_F(Patch, SplitsNoPairOfDirectivesAcrossAConditional) {
  EXPECT_THAT(patched({.before = "#ifndef NO_WARMUP\nadvance(n, a), advance(n, a);\n#endif"}),
              AllOf(HasSubstr("#endif\n#pragma acc data copy(a[0:n], b[0:n])"), Not(HasSubstr("enter data"))));
}

TEST_F(Patch, UpdatesTheSectionForAWriteThatAnotherBuildSkips) {
  EXPECT_THAT(
      patched({.above = "static void set(long *v) {\n#ifndef QUIET\nv[3] = 1;\n#endif\n}", .inside = "set(a);"}),
      HasSubstr("update self(a[0:n])"));
}

TEST_F(Patch, AdvisesOnlyWhatAClauseCanSay) {
  patched({.inside = "advance(n / 2, a + n / 4);"});
  const std::vector<analysis::Refusal> refusals = program.in_source(program.boldest()).refusals;
  ASSERT_FALSE(refusals.empty());
  for (const analysis::Refusal& refusal : refusals) EXPECT_EQ(refusal.section, "a[0:n]");
}

TEST_F(Patch, IndentsAStatementThatGetsBracesWithTabs) {
  EXPECT_THAT(patched({.inside = "\t\tif (argc > 2) a[t] = 0;"}),
              HasSubstr("\t\tif (argc > 2) {\n\t\t\ta[t] = 0;\n#pragma acc update device(a[t:1])\n\t\t}\n"));
}

}  // namespace
}  // namespace acctune::test
