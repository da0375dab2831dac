#include "frontend/translation.h"
#include "ir/build.h"
#include "ir/walk.h"

namespace acctune::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

std::vector<ir::Loop> loops_of(const ir::Region& region) {
  std::vector<ir::Loop> loops;
  ir::walk(region.code.body, [&](const ir::Stmt& stmt) {
    if (const auto* loop = stmt.as<ir::Loop>()) loops.push_back(*loop);
  });
  return loops;
}

TEST(Lowering, ASourceWithoutDirectivesIsLeftToTheHostCompiler) {
  EXPECT_FALSE(translate("int outer(void) { int nested(void) { return 1; } return nested(); }").host_source);
}

TEST(Lowering, ScalarsAreFirstprivateUnderParallelAndCopiedUnderKernels) {
  const auto translation = translate(R"(double table[8];
    double f(double *p, double gain, double last) {
      #pragma acc parallel loop
      for (int i = 0; i < 8; i++) table[i] = p[i] * gain;
      #pragma acc kernels
      for (int i = 0; i < 8; i++) last = p[i] * gain;
      return last;
    })");
  EXPECT_THAT(ir::to_string(translation.module), AllOf(HasSubstr("(array ptr p, value f64 gain, array ptr table)"),
                                                       HasSubstr("(array ptr p, value f64 gain, shared f64 last)")));
  EXPECT_THAT(summaries(translation.notes), ElementsAre("3: implicit copy(table)", "5: implicit copy(last)"));
}

TEST(Lowering, OnlyScalarsThatAreReadAgainAreLive) {
  const ir::Region region = translate(R"(int i, j;
    double f(double *p) {
      double temporary, total = 0, again = 0;
      for (int step = 0; step < 2; step++) {
        #pragma acc kernels
        for (i = 0; i < 8; i++)
          for (j = 0; j < 8; j++) { temporary = p[j]; total += temporary; again += 1; }
      }
      temporary = 0;
      return total + temporary + j;
    })")
                                .module.regions.at(0);
  std::set<std::string> dead;
  for (const ir::Parameter& parameter : region.parameters)
    if (!parameter.live_after) dead.insert(region.code[parameter.variable].name);
  EXPECT_THAT(dead, ElementsAre("i", "temporary"));
}

TEST(Lowering, CollapseGivesItsPromiseAndItsPrivateVariablesToTheInnerLoop) {
  EXPECT_THAT(ir_of(R"(void f(int n, double a[][4]) {
      int i, j; double t;
      #pragma acc kernels loop independent collapse(2) private(t, j)
      for (i = n; i >= 1; i -= 2)
        for (j = 0; 4 > j; ++j) { t = i; a[i][j] = t; }
    })"),
              HasSubstr("  for i32 i = n; >= 1; += -2 independent collapse(2) {\n"
                        "    for i32 j = 0; < 4; += 1 independent {\n"
                        "      f64 t\n"));
}

TEST(Lowering, ALoopThatAssignsItsCounterIsNotCounted) {
  EXPECT_THAT(ir_of(R"(void f(int *a) {
      #pragma acc kernels
      for (int i = 0; i < 9; i++) i += a[i];
    })"),
              AllOf(HasSubstr("while i < 9"), Not(HasSubstr("for "))));
}

TEST(Lowering, SizesThatVaryAreParameters) {
  EXPECT_THAT(ir_of(R"(void f(int n, int *a) {
      #pragma acc parallel loop num_gangs(n, 2) vector_length(2 * 32) device_type(nvidia) num_workers(4) device_type(radeon) num_workers(8)
      for (int i = 0; i < 9; i++) a[i] = 0;
    })"),
              HasSubstr("value i64 size) num_gangs(size) num_workers(4) vector_length(64)"));
}

TEST(Lowering, SitesSayWhereADirectiveCanBeWritten) {
  const ir::Region region = translate(R"(#define INNER _Pragma("acc loop")
void f(int a[4][4][4][4]) {
  #pragma acc kernels loop
  for (int i = 0; i < 4; i++)
    INNER for (int j = 0; j < 4; j++)
      for (int k = 0; k < 4; k++) for (int l = 0; l < 4; l++) a[i][j][k][l] = 0;
})")
                                .module.regions.at(0);
  std::vector<std::tuple<int, bool, bool>> sites;
  for (const ir::Loop& loop : loops_of(region))
    sites.emplace_back(loop.site.position.line, loop.site.combined, loop.site.editable);
  EXPECT_THAT(sites, ElementsAre(std::tuple(3, true, true), std::tuple(5, false, false), std::tuple(0, false, true),
                                 std::tuple(0, false, false)));
}

TEST(Lowering, NoDirectiveMayReachALoopThatOtherCompilersWouldRefuse) {
  const ir::Region region = translate(R"(void f(int a[99], int n, int i) {
  #pragma acc kernels
  {
    for (i = 0; n > i; i++) a[i] = 0;
    for (; i < n; i++) a[i] = 1;
    for (int k = 0; k != n; k++) a[k] = 2;
    for (int k = 0; k < 9.5; k++) a[k] = 3;
    for (int k = 0, end = n; k < end; k++) a[k] = 4;
  }
})")
                                .module.regions.at(0);
  std::vector<bool> reachable;
  for (const ir::Loop& loop : loops_of(region)) reachable.push_back(loop.site.editable || !loop.site.exists());
  EXPECT_THAT(reachable, ElementsAre(true, false, false, false, false));
}

TEST(Lowering, ACounterThatMayWrapRoundToItsLimitIsNotCounted) {
  const ir::Region region = translate(R"(void f(int a[256], unsigned head, unsigned tail) {
  #pragma acc kernels
  {
    for (unsigned i = head; i != tail; i++) a[i & 255] = 0;
    for (unsigned i = tail; i != -1u; i--) a[i] = 1;
    for (unsigned char i = 250; i != 10; i++) a[i] = 2;
    for (unsigned i = 0; i != tail; i++) a[i] = 3;
  }
})")
                                .module.regions.at(0);
  ASSERT_EQ(loops_of(region).size(), 1U);
  EXPECT_EQ(ir::as_integer(loops_of(region).front().start), 0);
}

TEST(Lowering, FunctionsThatOnlyComputeAreInlined) {
  const ir::Module module = translate(R"(
    template <class T> const T& larger(const T& a, const T& b) { if (a < b) return b; return a; }
    struct Row { int cells[9]; int& operator[](int i) { return cells[i]; } };
    int f(Row& row, int top) {
      #pragma acc parallel loop reduction(max:top)
      for (int i = 0; i < 9; i++) top = larger(top, row[i]);
      return top;
    })",
                                      ir::Language::Cxx)
                                .module;
  EXPECT_THAT(module.functions, IsEmpty());
  EXPECT_THAT(ir::to_string(module), HasSubstr("top = (top < row[i].cells) ? row[i].cells : top"));
}

TEST(Lowering, BindCallsTheOtherFunction) {
  EXPECT_THAT(ir_of(R"(
    #pragma acc routine seq bind("on_device")
    void on_host(int *p);
    void f(int *p) {
      #pragma acc serial
      on_host(p);
    })"),
              AllOf(HasSubstr("on_device(p)"), Not(HasSubstr("on_host"))));
}

TEST(Warnings, WhatIsNotStandardOrIsLikelyAMistake) {
  EXPECT_THAT(summaries(translate(R"(int f(double a[4], double *p, int n) {
      int found = 0;
      #pragma acc parallel loop copyin(a) copy(p)
      for (int i = 0; i < 4; i++) if (a[i] > p[i]) found = 1;
      #pragma acc kernels loop present(p[:])
      for (int i = 1; i < n; i *= 2) p[i] = 0;
      #pragma acc parallel loop collapse(2)
      for (int i = 0; i < n; i++) for (int j = 0; j < i; j++) p[i * n + j] = 0;
      return found;
    })")
                            .warnings),
              ElementsAre(HasSubstr("3: the parameter 'a' is a pointer"), HasSubstr("3: 'copy' moves the pointer 'p'"),
                          HasSubstr("3: 'found' is firstprivate"), HasSubstr("5: 'p[:]' gives no length"),
                          HasSubstr("6: this loop runs sequentially"),
                          HasSubstr("7: the bounds of a loop that this directive joins depend on 'i'")));
}

struct Refusal {
  std::string statements;  ///< They begin on line 2.
  std::string error;
};

void expect_errors(const std::string& head, ir::Language language, const std::vector<Refusal>& refusals) {
  for (const auto& [statements, error] : refusals)
    EXPECT_THAT(error_of(fmt::format("{} {{\n{}\n}}\n", head, statements), language), HasSubstr(error)) << statements;
}

TEST(Errors, InC) {
  const std::string loop = "\nfor (int i = 0; i < n; i++)";
  expect_errors(
      "char *getenv(const char *); void f(int n, double *p, long double wide, void (*call)(void))", ir::Language::C,
      {{"#pragma acc parallel\np[0] = ;", "3: expected expression"},
       {"#pragma acc parallel copy(q)\n;", "2: use of undeclared identifier 'q'"},
       {"#pragma acc parallel", "3: 'parallel' must be followed by a statement"},
       {"#pragma acc parallel copy(p[1:])\n;", "2: the length of 'p[1:]' is not known"},
       {"#pragma acc parallel copy(n[0:2])\n;", "2: 'n[0:2]' subscripts a 'int'"},
       {"#pragma acc parallel deviceptr(n)\n;", "2: 'deviceptr' takes pointers"},
       {"#pragma acc parallel default(none) copy(p[0:1])\np[0] = n;", "3: 'n' is in no data clause"},
       {"#pragma acc parallel\nreturn;", "3: 'return' cannot leave"},
       {"#pragma acc parallel\ngoto out;\nout:;", "3: 'goto' cannot leave"},
       {"while (n)\n#pragma acc parallel\nbreak;", "4: 'break' cannot leave"},
       {"#pragma acc parallel\n{\n#pragma acc update self(n)\n}", "4: 'update' cannot stand inside"},
       {"if (n)\n#pragma acc wait\nn++;", "3: 'wait' cannot take the place of a statement"},
       {"#pragma acc parallel loop\nwhile (n) n--;", "3: a loop directive needs a 'for' loop"},
       {"#pragma acc parallel loop collapse(2)" + loop + ";", "2: this directive needs 2 nested loops"},
       {"#pragma acc parallel loop collapse(n)" + loop + ";", "2: 'n' must be a positive integer constant"},
       {"#pragma acc parallel loop vector_length(0)" + loop + ";", "2: the size '0' is not positive"},
       {"#pragma acc parallel loop vector" + loop + "\n#pragma acc loop gang" + loop + ";",
        "4: a 'gang' loop cannot stand inside a 'vector' loop"},
       {"#pragma acc parallel loop private(n) reduction(+:n)" + loop + ";", "2: 'n' is both private and reduced"},
       {"#pragma acc parallel loop reduction(&:p[0:2])" + loop + ";", "2: '&' cannot reduce a value of type 'double'"},
       {"#pragma acc parallel\np[0] = wide;", "3: devices have no type 'long double'"},
       {"#pragma acc parallel\ncall();", "3: device code cannot call through a function pointer"},
       {"#pragma acc parallel\n{ static int calls; calls++; }", "3: device code cannot have the static variable"},
       {"#pragma acc parallel\n#pragma acc atomic capture\nn++;", "4: this statement has no form that 'atomic' takes"},
       {"#pragma acc routine(g) seq", "2: 'g' is not a declared function"}});
}

TEST(Errors, PastTheStatedLimits) {
  const auto repeated = [](std::string_view text, int count) {
    return fmt::to_string(fmt::join(std::vector(count, text), ""));
  };
  const auto loops = [&](int count) {
    return "#pragma acc kernels\n" + repeated("for (int i = 0; i < n; i++) ", count) + "*p = 1;";
  };
  const auto sum = [&](int count) { return "#pragma acc serial\n*p = 1" + repeated(" + *p", count) + ';'; };
  expect_errors("void f(int n, double *p)", ir::Language::C,
                {{loops(32), "no error"},
                 {loops(33), "3: more than 32 loops are nested"},
                 {sum(2400), "no error"},
                 {sum(2600), "3: statements and operators are nested more than 2500 deep"},
                 {sum(40'000), "3: statements and operators are nested more than 2500 deep"},
                 {repeated("#pragma acc serial\n;\n", 5001), "10002: this file has more than 5000 compute regions"}});
}

TEST(Calls, ThatBranchAtEveryLevelAreNotAllInlined) {
  std::string source = "static int f0(int x) { return x; }\n";
  for (int level = 1; level <= 24; ++level)
    source += fmt::format("static int f{0}(int x) {{ return x & 1 ? f{1}(x + 1) : f{1}(x / 2); }}\n", level, level - 1);
  source += "void f(int *p) {\n#pragma acc serial\n*p = f24(*p);\n}\n";
  EXPECT_THAT(translate(source).module.functions, testing::Not(testing::IsEmpty()));
}

TEST(Errors, InCxx) {
  expect_errors(
      "struct Shape { virtual int sides(); }; struct Guard { int *p; ~Guard() { *p = 0; } }; void f(Shape& shape, int "
      "n)",
      ir::Language::Cxx,
      {{"#pragma acc serial\nn = shape.sides();", "3: device code cannot call the virtual function 'Shape::sides'"},
       {"#pragma acc serial\nn = *new int;", "3: device code cannot use 'new'"},
       {"#pragma acc serial\nthrow n;", "3: device code cannot use 'throw'"},
       {"#pragma acc serial\n{ Guard guard{&n}; }", "3: 'Guard' has a destructor"}});
}

TEST(Errors, AVectorInAnArrayOfRecords) {
  EXPECT_THAT(error_of("#include <vector>\nstruct Grid { std::vector<int> cells; } grids[2];\nvoid f() {\n"
                       "#pragma acc serial\ngrids[1].cells[0] = 1;\n}",
                       ir::Language::Cxx),
              HasSubstr("5: a device cannot reach the elements of a vector that is in an array"));
}

TEST(Errors, AChangeToAVectorItself) {
  EXPECT_THAT(error_of("#include <vector>\nvoid f(std::vector<int>& v, std::vector<int>& w) {\n"
                       "#pragma acc serial\nv.swap(w);\n}",
                       ir::Language::Cxx),
              HasSubstr("4: device code cannot call 'swap' on a std::vector"));
}

TEST(Errors, InALibraryAreReportedAtTheUsersCall) {
  EXPECT_THAT(error_of("#include <vector>\nvoid f(std::vector<int>& v) {\n#pragma acc serial\nv.push_back(1);\n}",
                       ir::Language::Cxx),
              HasSubstr("4: 'std::vector<int>::push_back' cannot run on a device"));
}

}  // namespace
}  // namespace acctune::test
