#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "codegen/generate.h"
#include "codegen/outlined.h"
#include "codegen/scheduling.h"
#include "common/occurrences.h"

namespace acctune::test {
namespace {

using testing::HasSubstr;
using testing::Optional;

/// One kernel over arrays of 2048 by 2048, on an H100.
class Scheduled {
 public:
  explicit Scheduled(const std::string& code)
      : outline_(outline_of("enum { N = 2048 };\nvoid f(float a[N][N], float b[N][N], float* x) {\n" + code + "\n}\n")),
        situation(outline_.kernels.front(), {}, target_) {}

  std::string by_default() const { return ir::to_string(codegen::default_schedule(situation)); }
  std::optional<std::string> why_illegal(const std::string& text) const {
    return codegen::why_illegal(situation, ir::parse_schedule(text));
  }
  std::string cuda(const std::string& text) const {
    return codegen::generate(situation.kernel, ir::parse_schedule(text), situation.facts, target_).source;
  }

 private:
  codegen::Target target_;
  codegen::Outline outline_;

 public:
  codegen::Situation situation;
};

int loop_with_lanes(const Scheduled& kernel) {
  for (const ir::Nest& nest : codegen::default_schedule(kernel.situation).nests) {
    for (const ir::Axis& axis : nest.axes) {
      if (axis.lanes > 1) return axis.loops.back();
    }
  }
  return -1;
}

constexpr const char* kNest = "for (int i = 0; i < N; i++)\n#pragma acc loop\nfor (int j = 0; j < N; j++) ";

TEST(DefaultSchedule, PutsLanesOnTheContiguousIndex) {
  EXPECT_EQ(loop_with_lanes(Scheduled(std::string("#pragma acc parallel loop\n") + kNest + "a[i][j] = b[i][j];")), 1);
  EXPECT_EQ(loop_with_lanes(Scheduled(std::string("#pragma acc parallel loop\n") + kNest + "a[j][i] = b[j][i];")), 0);
}

TEST(DefaultSchedule, CollapsesANestWhoseInnerLoopIsShort) {
  EXPECT_THAT(Scheduled("#pragma acc parallel loop collapse(2)\nfor (int i = 0; i < 500000; i++) for (int j = 0; j < "
                        "3; j++) x[i * 3 + j] = 0;")
                  .by_default(),
              HasSubstr("0*1 gang vector"));
}

TEST(DefaultSchedule, InterleavesOnlyShortBodies) {
  const auto default_for = [](int divisions) {
    std::string value = "b[i][j] + b[i + 1][j]";
    for (int count = 0; count < divisions; ++count) value.insert(0, "b[i + 1][j] / (").push_back(')');
    return Scheduled(std::string("#pragma acc parallel loop collapse(2)\n") + kNest + "a[i][j] = " + value + ";")
        .by_default();
  };
  EXPECT_THAT(default_for(0), HasSubstr("work("));
  EXPECT_THAT(default_for(12), testing::Not(HasSubstr("work(")));
}

TEST(Text, TellsTheCompilerOfAlignmentAndOfARegisterCap) {
  Scheduled copy(std::string("#pragma acc parallel loop collapse(2)\n") + kNest + "a[i][j] = b[i][j];");
  const std::string schedule = "0 gang, 1 gang vector(128) work(4) width(4); resident(8); fold";
  EXPECT_THAT(copy.cuda(schedule), HasSubstr("__launch_bounds__(128, 8)"));
  EXPECT_EQ(occurrences(copy.cuda(schedule), "aligned("), 0);
  copy.situation.facts.aligned = {0, 1};
  EXPECT_EQ(occurrences(copy.cuda(schedule), "aligned("), 2);
}

TEST(DefaultSchedule, ObeysClauses) {
  EXPECT_EQ(Scheduled("#pragma acc parallel loop gang worker num_gangs(7) num_workers(3) vector_length(96)\n"
                      "for (int i = 0; i < N; i++)\n#pragma acc loop vector\nfor (int j = 0; j < N; j++) a[j][i] = 0;")
                .by_default(),
            "0 gang worker(3), 1 vector(96); gangs(7)");
  EXPECT_EQ(Scheduled("#pragma acc parallel loop tile(32, 16) vector_length(128)\nfor (int i = 0; i < N; i++) for (int "
                      "j = 0; j < N; j++) a[i][j] = 0;")
                .by_default(),
            "0 gang worker(4) work(4), 1 gang vector(32)");
}

TEST(Legality, RefusesWhatCouldChangeTheResultOrCannotRun) {
  const Scheduled kernel(
      "#pragma acc kernels\nfor (int i = 0; i < N; i++) for (int j = 1; j < N; j++) a[i][j] += a[i][j - 1];");
  EXPECT_EQ(kernel.why_illegal("0 gang vector(128); 1 unroll(4)"), std::nullopt);
  EXPECT_THAT(kernel.why_illegal("0 gang; 1 vector(32)"), Optional(HasSubstr("not parallel")));
  EXPECT_THAT(kernel.why_illegal("1, 0 gang"), Optional(HasSubstr("perfectly nested")));
  EXPECT_THAT(kernel.why_illegal("0 gang worker(2) vector(1024)"), Optional(HasSubstr("1024 threads")));
  EXPECT_THAT(kernel.why_illegal("0 gang; 0 vector(32)"), Optional(HasSubstr("twice")));
  EXPECT_THAT(kernel.why_illegal("7 gang"), Optional(HasSubstr("no loop 7")));
  EXPECT_THAT(kernel.why_illegal("0 gang work(0)"), Optional(HasSubstr("out of range")));
}

TEST(Barriers, StandOnlyWhereLanesShareData) {
  const auto barriers = [](const std::string& second) {
    const std::string lanes = "#pragma acc loop vector\nfor (int j = 0; j < N; j++) ";
    return occurrences(Scheduled("#pragma acc parallel loop gang\nfor (int i = 0; i < N; i++) {\n" + lanes +
                                 "a[i][j] = j;\n" + lanes + second + "\n}")
                           .cuda("0 gang; 1 vector(128); 2 vector(128)"),
                       "acc::sync");
  };
  EXPECT_EQ(barriers("b[i][j] = a[i][N - 1 - j];"), 1);
  EXPECT_EQ(barriers("b[i][j] = j;"), 0);
}

constexpr const char* kColumnSums =
    "#pragma acc parallel loop\nfor (int j = 0; j < 16; j++) {\nfloat sum = 0;\n{BEFORE}\n#pragma acc loop "
    "reduction(+:sum)\nfor (int i = 0; i < N * 128; i++) sum += x[j * N * 128 + i];\nb[0][j] = sum;\n}";

Scheduled few_long_sums(const std::string& before) {
  std::string code = kColumnSums;
  return Scheduled(code.replace(code.find("{BEFORE}"), 8, before));
}

TEST(Split, SharesFewLongReductionsAmongGangsByDefault) {
  EXPECT_THAT(few_long_sums("").by_default(), HasSubstr("split("));
}

TEST(Split, IsRefusedWhereGangsWouldRepeatAnEffect) {
  EXPECT_EQ(few_long_sums("").why_illegal("0 gang; 1 vector(64) split(8)"), std::nullopt);
  EXPECT_THAT(few_long_sums("a[0][j] += 1;").why_illegal("0 gang; 1 vector(64) split(8)"),
              Optional(HasSubstr("not a reduction that gangs can share")));
  EXPECT_THAT(few_long_sums("").why_illegal("0 vector(16); 1 split(8)"), Optional(HasSubstr("inside the gang loops")));
}

TEST(March, LoadsOnlyTheLeadingPointAfterTheFirstStep) {
  const Scheduled kernel(std::string("#pragma acc parallel loop\n") + kNest +
                         "a[i][j] = x[i * N + j] + x[(i + 1) * N + j] + x[(i + 2) * N + j];");
  const std::string text = kernel.cuda("0 gang work(16) march, 1 gang vector(64)");
  EXPECT_EQ(occurrences(text, "if (i_step == 0)"), 2);
  EXPECT_EQ(occurrences(text, "x["), 3);
  EXPECT_THAT(kernel.why_illegal("0 gang vector(2) march, 1 gang"), Optional(HasSubstr("can march")));
}

TEST(Unroll, IsByAPowerOfTwoUnlessTheCountIsKnown) {
  const Scheduled kernel(std::string("#pragma acc parallel loop\n") + kNest + "a[i][j] = b[i][j];");
  EXPECT_THAT(kernel.cuda("0 gang; 1 unroll(3)"), HasSubstr("#pragma unroll 3"));
  EXPECT_THAT(kernel.cuda("0 gang work(3) unroll(3) march"), HasSubstr("#pragma unroll 2"));
}

TEST(Shift, AlignsTheDefaultWithWhatIsWrittenIfAllRowsAgree) {
  const auto by_default = [](const std::string& element) {
    return Scheduled(
               "#pragma acc parallel loop gang\nfor (int i = 0; i < N; i++)\n#pragma acc loop vector\n"
               "for (int j = 2; j < N - 4; j++) " +
               element + " = b[i][j - 1];")
        .by_default();
  };
  EXPECT_THAT(by_default("a[i][j + 1]"), HasSubstr("shift(3)"));
  EXPECT_THAT(by_default("a[i][j + 3]"), testing::Not(HasSubstr("shift")));
  EXPECT_THAT(by_default("a[i][j - 2]"), testing::Not(HasSubstr("shift")));
  EXPECT_THAT(by_default("x[i * (N + 1) + j]"), HasSubstr("shift(1)"));
}

TEST(Stage, CopiesOnlyWhatIsReadAcrossTheLanes) {
  const auto slabs = [](const std::string& statement) {
    const std::string text = Scheduled(std::string("#pragma acc parallel loop\n") + kNest + statement)
                                 .cuda("0 gang worker(8) work(4) stage(1), 1 gang vector(32)");
    return occurrences(text, "acc::shared<0, 4224>") > 0 ? 1 + occurrences(text, "acc::shared<1") : 0;
  };
  EXPECT_EQ(slabs("{ const int from = j * N + i; a[i][j] = x[from] + b[i][j]; }"), 1);
  EXPECT_EQ(slabs("a[i][j] = b[i][j];"), 0);
}

TEST(Combine, LeavesAnArrayWhoseValuesTheKernelSees) {
  const auto combines = [](const std::string& update) {
    return Scheduled("#pragma acc parallel loop\nfor (int i = 0; i < N; i++) {\n" + update + "\n}")
               .cuda("0 gang vector(64); combine(16)")
               .find("x_in_gang") != std::string::npos;
  };
  EXPECT_TRUE(combines("#pragma acc atomic\nx[i & 15] += a[0][i];"));
  EXPECT_FALSE(combines("#pragma acc atomic capture\na[0][i] = x[i & 15]++;"));
  EXPECT_FALSE(combines("#pragma acc atomic\nx[i & 15] += x[16];"));
}

TEST(Preload, PassesOnlyTheStoresThatMiss) {
  const auto loads_before_the_stores = [](const std::string& statements) {
    const std::string text =
        Scheduled(
            "int n = (int)x[0];\nfloat (*v)[n][n] = (void *)a;\n#pragma acc parallel loop present(v)\n"
            "for (int i = 1; i < 9; i++) {\nint j = n / 2, k = i % 3;\n" +
            statements + "}")
            .cuda("0 gang vector(64); preload(2)");
    return occurrences(text.substr(0, text.find("] = ")), "= v[");
  };
  EXPECT_EQ(loads_before_the_stores("v[0][j][i] = 1; v[2][j][i] = v[0][j][i + 1] + v[1][j - 1][i];"), 2);
  EXPECT_EQ(loads_before_the_stores("v[0][j][i] = 1; j++; v[2][j][i] = v[0][j][i];"), 1);
  EXPECT_EQ(loads_before_the_stores("v[0][j][i] = 1; v[2][j][i] = v[0][k][i] + v[0][j][i];"), 0);
  EXPECT_EQ(loads_before_the_stores("v[0][j][i] = 1; v[4][j][i] = v[1][j][i] + v[2][j][i] + v[3][j][i];"), 2);
}

TEST(Preload, TakesNoLookalikeForTheSameElement) {
  const auto has_two_loads = [](const std::string& statements) {
    const std::string text =
        Scheduled("#pragma acc parallel loop\nfor (unsigned i = 1; i < N; i++) {\nb[i][0] = 0;\n" + statements + "}")
            .cuda("0 gang vector(64); preload(32)");
    return occurrences(text, "x[") == 2;
  };
  EXPECT_FALSE(has_two_loads("unsigned long h = a[i][0]; b[i][1] = x[h % 7]; b[i][2] = x[h % 7];"));
  EXPECT_TRUE(
      has_two_loads("unsigned long h = a[i][0], m = 7; unsigned low = h; b[i][1] = x[h % m]; b[i][2] = x[low % m];"));
  EXPECT_TRUE(has_two_loads(
      "unsigned *bits = (unsigned *)a[i]; b[i][1] = x[*bits >> 30]; a[i][0] = 4; b[i][2] = x[*bits >> 30];"));
  EXPECT_TRUE(
      has_two_loads("int first, k = 0;\nagain:;\nint now = a[i][k];\nif (k > 0) goto body;\nfirst = now;\n"
                    "body: b[i][1] += x[now]; b[i][2] += x[first];\nif (++k < 3) goto again;"));
}

TEST(Preload, PassesNoStoreThatAnUnsignedSubscriptWrapsTo) {
  const std::string text =
      Scheduled("#pragma acc parallel loop\nfor (unsigned i = 1; i < N; i++) { x[i - 1] = 5; a[0][i] = x[i + -1]; }")
          .cuda("0 gang vector(64); preload(32)");
  EXPECT_LT(text.find("] = "), text.find("= x["));
}

TEST(CudaText, KeepsNamesAndLinesAndAvoidsKeywords) {
  const std::string text = Scheduled(
                               "#pragma acc parallel loop\nfor (int row = 0; row < N; row++) {\nfloat new = x[row], "
                               "threadIdx = new * new;\nx[row] = threadIdx * new + 1;\n}")
                               .cuda("0 gang vector(64)");
  EXPECT_THAT(text, HasSubstr("#line 5"));
  EXPECT_THAT(text, HasSubstr("float new_ = x[row];"));
  EXPECT_THAT(text, HasSubstr("x[row] = ::fmaf(threadIdx_, new_, 1.0f);"));
}

TEST(Directives, SpellOutWhatWasInferred) {
  const Scheduled kernel(
      "float t, sum = 0;\n#pragma acc kernels\nfor (int i = 0; i < N; i++) { t = a[0][i]; sum += t * t; }\n*x = sum;");
  const auto all = codegen::standard_schedules(kernel.situation);
  ASSERT_GT(all.size(), 1);
  EXPECT_TRUE(all.front().edits.loops.empty());
  const ir::LoopEdit& edit = all.back().edits.loops.at(0);
  EXPECT_THAT(edit.privates, testing::ElementsAre("t"));
  EXPECT_EQ(edit.reductions.at(0).name, "sum");
  EXPECT_EQ(edit.promise, ir::Promise::Independent);
  EXPECT_FALSE(codegen::directives_for(kernel.situation, ir::parse_schedule("0 gang vector(8) work(3)")));
}

TEST(Directives, PromiseNothingThatOnlyAGuardShows) {
  const Scheduled kernel("#pragma acc kernels\nfor (int i = 0; i < N; i++) x[i] = a[0][i];");
  EXPECT_EQ(codegen::standard_schedules(kernel.situation).back().edits.loops.at(0).promise, ir::Promise::None);
  EXPECT_EQ(codegen::standard_schedules(
                Scheduled("#pragma acc parallel\nfor (int i = 0; i < N; i++) x[i] = a[0][i];").situation)
                .size(),
            1);
}

TEST(Directives, LeaveALoopWhoseCounterIsReadAfterIt) {
  const Scheduled kernel("int i;\n#pragma acc kernels\nfor (i = 0; i < N; i++) a[0][i] = 0;\n*x = i;");
  EXPECT_EQ(codegen::standard_schedules(kernel.situation).size(), 1);
}

}  // namespace
}  // namespace acctune::test
