#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "codegen/explain.h"
#include "codegen/outlined.h"

namespace acctune::test {
namespace {

using codegen::Argument;
using codegen::Outline;
using testing::HasSubstr;
using testing::Not;

Outline in_function(const std::string& code) {
  return outline_of("void f(int n, int m, double* a, double* b, int* at, double* out) {\n" + code + "\n}\n");
}

std::string joined(const std::vector<Diagnostic>& diagnostics) {
  std::string text;
  for (const Diagnostic& diagnostic : diagnostics) text += diagnostic.message + " | " + diagnostic.advice + '\n';
  return text;
}

std::string explained(const std::string& code) {
  const codegen::Target target;
  std::string text;
  for (const codegen::Kernel& kernel : in_function(code).kernels) {
    const codegen::Situation situation = codegen::typical_situation(kernel, target);
    text += joined(codegen::explain(situation, codegen::default_schedule(situation)));
  }
  return text;
}

std::string mistakes(const std::string& code) {
  return joined(codegen::find_mistakes(in_function(code).kernels.front()));
}

/// Integers by value, and pointers by address into one allocation.
std::vector<Argument> bind(const Outline& outline, const std::map<std::string, std::int64_t>& values) {
  std::vector<Argument> arguments(outline.parameters.size());
  for (size_t k = 0; k < arguments.size(); ++k) {
    if (values.contains(outline.parameters[k].name)) arguments[k].set(values.at(outline.parameters[k].name));
    arguments[k].extent = {0x1000, 0x100000};
  }
  return arguments;
}

bool is_parallel_with(const std::string& code, const std::map<std::string, std::int64_t>& values) {
  const Outline outline = in_function("#pragma acc kernels\n" + code);
  const codegen::Kernel& kernel = outline.kernels.front();
  return codegen::is_parallel(kernel, codegen::establish_facts(kernel, bind(outline, values)), 0);
}

std::optional<codegen::ImpliedSection> section_of_first_array(const Outline& outline) {
  const auto array = std::ranges::find(outline.parameters, ir::Passing::Array, &codegen::OutlineParameter::passing);
  return codegen::implied_section(outline, array - outline.parameters.begin(), bind(outline, {{"n", 10}, {"m", 4}}));
}

TEST(Kernels, FindsPrivateScalarsAndUndeclaredReductions) {
  const std::string text = explained(
      "double t, sum = 0;\n#pragma acc kernels\nfor (int i = 0; i < n; i++) { t = a[i]; sum += t * t; }\n*out = sum;");
  EXPECT_THAT(text, HasSubstr("loop is gang vector"));
  EXPECT_THAT(text, HasSubstr("implicit reduction(+:sum)"));
  EXPECT_THAT(text, HasSubstr("implicit private(t)"));
}

TEST(Kernels, NamesTheAccessesThatKeepALoopInOrder) {
  const std::string text = explained("#pragma acc kernels\nfor (int i = 1; i < n; i++) a[i] += a[i - 1];");
  EXPECT_THAT(text, HasSubstr("the write to a[i] at line 3 and the read of a[i - 1] at line 3"));
  EXPECT_THAT(text, HasSubstr("independent"));
  EXPECT_THAT(explained("#pragma acc kernels\nfor (int i = 0; i < n; i++) a[at[i]] = 1;"), HasSubstr("loop is seq"));
}

TEST(Kernels, TakesNoChecksumForAReduction) {
  for (const std::string step : {"s = (unsigned char)(s + at[i]);", "if ((unsigned)at[i] > (unsigned)s) s = at[i];",
                                 "if (at[i] > s) s = (unsigned char)at[i];"}) {
    EXPECT_THAT(explained("int s = 0;\n#pragma acc kernels\nfor (int i = 0; i < n; i++) " + step + "\n*out = s;"),
                Not(HasSubstr("implicit reduction")))
        << step;
  }
}

TEST(Kernels, RunsATimeLoopOnTheHost) {
  const Outline outline = in_function(
      "#pragma acc kernels\nfor (int t = 0; t < m; t++) {\nfor (int i = 1; i < n; i++) b[i] = a[i - 1];\nfor (int i = "
      "1; i < n; i++) a[i] = b[i] + t;\n}");
  std::vector<Argument> arguments = bind(outline, {{"n", 10}, {"m", 2}});
  std::vector<size_t> launched;
  codegen::for_each_launch(outline, arguments, [&](size_t kernel) { launched.push_back(kernel); });
  EXPECT_THAT(launched, testing::ElementsAre(0, 1, 0, 1));
}

TEST(Kernels, LeavesOutTheLaunchesOfABranchThatIsNotTaken) {
  const Outline outline = in_function(
      "#pragma acc kernels\n{\nif (m > 1) for (int i = 0; i < n; i++) a[i] = 1;\nelse for (int i = 0; i < n; i++) b[i] "
      "= "
      "2;\n}");
  std::vector<Argument> arguments = bind(outline, {{"n", 10}, {"m", 2}});
  EXPECT_FALSE(codegen::is_branched_around(outline.kernels[0], arguments));
  EXPECT_TRUE(codegen::is_branched_around(outline.kernels[1], arguments));
  for (Argument& argument : arguments) argument.source = 0x1000;  // The host's copy of `m` may now be stale.
  EXPECT_FALSE(codegen::is_branched_around(outline.kernels[1], arguments));
}

TEST(Parallel, DoesNotReorderAPlainLoopsFloatingPointSum) {
  EXPECT_THAT(explained("#pragma acc parallel loop\nfor (int i = 0; i < n; i++) {\ndouble s = 0;\nfor (int j = 0; j < "
                        "m; j++) s += a[i * m + j];\nb[i] = s;\n}"),
              HasSubstr("reduction(+:s) would free it"));
}

TEST(Guards, TestOverlapAtEachLaunch) {
  const std::string shift = "for (int i = 0; i < n; i++) b[i] = a[i] + 1;";
  EXPECT_TRUE(is_parallel_with(shift, {{"n", 100}, {"a", 0x1000}, {"b", 0x1000 + 800}}));
  EXPECT_TRUE(is_parallel_with(shift, {{"n", 100}, {"a", 0x1000}, {"b", 0x1000}}));
  EXPECT_FALSE(is_parallel_with(shift, {{"n", 100}, {"a", 0x1000}, {"b", 0x1000 + 792}}));
}

TEST(Guards, TestThatSubscriptsStayInTheirRows) {
  const std::string rows = "for (int i = 0; i < 9; i++) for (int j = 0; j < m; j++) a[i * n + j] += 1;";
  EXPECT_TRUE(is_parallel_with(rows, {{"n", 8}, {"m", 8}}));
  EXPECT_FALSE(is_parallel_with(rows, {{"n", 8}, {"m", 9}}));
}

TEST(Guards, TestThatTwoPartsOfOneArrayStayApart) {
  const std::string halves = "for (int i = 0; i < n; i++) a[i] = a[i + m];";
  EXPECT_TRUE(is_parallel_with(halves, {{"n", 8}, {"m", 8}}));
  EXPECT_FALSE(is_parallel_with(halves, {{"n", 8}, {"m", 7}}));
  EXPECT_FALSE(is_parallel_with(halves, {{"n", 8}, {"m", -7}}));
}

TEST(Guards, WidenIndicesForHugeNests) {
  const Outline outline = in_function(
      "#pragma acc parallel loop collapse(2)\nfor (long i = 0; i < n; i++) for (long j = 0; j < m; j++) a[i * m + j] = "
      "0;");
  EXPECT_TRUE(
      codegen::establish_facts(outline.kernels.front(), bind(outline, {{"n", 30000}, {"m", 30000}})).fits_32_bits);
  EXPECT_FALSE(
      codegen::establish_facts(outline.kernels.front(), bind(outline, {{"n", 50000}, {"m", 50000}})).fits_32_bits);
}

TEST(Mistakes, NameRacesAndLostSums) {
  EXPECT_THAT(mistakes("#pragma acc parallel loop\nfor (int i = 1; i < n; i++) a[i] = a[i - 1];"), HasSubstr("race"));
  EXPECT_THAT(mistakes("double s = 0;\n#pragma acc parallel loop\nfor (int i = 0; i < n; i++) s += a[i];\n*out = s;"),
              HasSubstr("add reduction(+:s)"));
  EXPECT_THAT(mistakes("#pragma acc parallel loop\nfor (int i = 0; i < n; i++) a[i] = a[i + m] + b[at[i]];"),
              Not(HasSubstr("race")));
  EXPECT_EQ(mistakes("static double u[2][60][60];\n#pragma acc parallel loop\nfor (int i = 0; i < n; i++) for (int j = "
                     "0; j < m; j++) u[0][i][j] = u[1][i][j];"),
            "");
}

TEST(ImpliedSection, IsExactOrAbsent) {
  const auto stencil = section_of_first_array(in_function(
      "#pragma acc parallel loop\nfor (int i = 2; i < n; i++) for (int j = 0; j < i; j++) a[i * m + j] = 0;"));
  ASSERT_TRUE(stencil);
  EXPECT_EQ(stencil->bytes.begin, 8 * 8);
  EXPECT_EQ(stencil->bytes.end, 8 * (9 * 4 + 9));
  const auto guarded = [](const std::string& condition) {
    return section_of_first_array(
        in_function("#pragma acc parallel loop\nfor (int i = 0; i < n; i++) if (" + condition + ") a[i] = 0;"));
  };
  EXPECT_EQ(guarded("i < m").value().bytes.end, 8 * 4);
  EXPECT_FALSE(guarded("i % 7 == m"));
}

TEST(ImpliedSection, TakesNoRecordForARowTable) {
  EXPECT_FALSE(
      section_of_first_array(outline_of("struct S { int* p; int w; };\nvoid f(int n, struct S* s) {\n#pragma acc "
                                        "parallel loop\nfor (int i = 0; i < n; i++) s[i].p[0] = s[i].w;\n}")));
}

TEST(Hash, IgnoresNamesPositionsAndTuningClauses) {
  const auto hash = [](const std::string& code) { return in_function(code).kernels.front().hash; };
  const std::string plain = hash("#pragma acc parallel loop\nfor (int i = 0; i < n; i++) a[i] = 2 * b[i];");
  EXPECT_EQ(
      plain,
      hash(
          "\n\n#pragma acc parallel loop gang vector vector_length(64)\nfor (int k = 0; k < m; k++) b[k] = 2 * a[k];"));
  EXPECT_NE(plain, hash("#pragma acc parallel loop seq\nfor (int i = 0; i < n; i++) a[i] = 2 * b[i];"));
  EXPECT_NE(plain, hash("#pragma acc parallel loop\nfor (int i = 0; i < n; i++) a[i] = 3 * b[i];"));
  // Users' databases are keyed by this. A change to outlining that alters it retires their records.
  EXPECT_EQ(plain, "5122cce8e3110c6dabf9307f74b742a0");
}

}  // namespace
}  // namespace acctune::test
