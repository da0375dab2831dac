// What a launch works out, or refuses, that no clause says.
#include <fmt/core.h>

#include "program_fixture.h"

namespace acctune::test {
namespace {

using Launches = ProgramOnBothDevices;
ACCTUNE_ON_BOTH_DEVICES(Launches);

TEST_P(Launches, AStencilWithGuardedEdgesImpliesExactlyItsArrays) {
  build(R"(static void edges(int n, const int *a, int *b) {
#pragma acc parallel loop
    for (int i = 0; i < n; i++) {
      int sum = i == 0 ? 0 : a[i - 1];
      if (i < n - 1 && a[i + 1] > 0) sum += a[i + 1];
      b[i] = sum;
    }
  }
  static void frame(size_t n, size_t m, const int *c, int *d) {
#pragma acc kernels
    for (size_t i = 0; i < n; i++)
      for (size_t j = 0; j < m; j++) {
        if (i == 0 || j == 0 || i == n - 1 || j == m - 1) {
          d[i * m + j] = 1;
          continue;
        }
        d[i * m + j] = c[(i - 1) * m + j] + c[(i + 1) * m + j];
      }
  }
  int main(void) {
    int a[20], b[20];
    for (int i = 0; i < 20; i++) a[i] = i;
    edges(20, a, b);
    printf("%d %d %d ", b[0], b[7], b[19]);
    frame(4, 5, a, b);
    printf("%d %d", b[19], b[7]);
  })");
  const Outcome outcome = run({{"ACCTUNE_DEBUG", "2"}});
  EXPECT_EQ(outcome.output, "1 14 18 1 14");
  EXPECT_THAT(outcome.errors, AllOf(ContainsRegex("'a'[^\n]*[ (]80 bytes"), ContainsRegex("'c'[^\n]*[ (]72 bytes")));
}

TEST_F(ProgramTest, AGuardThatCannotBeFollowedImpliesNoSection) {
  build(R"(int main(void) {
    int *a = calloc(20, sizeof *a);
#pragma acc parallel loop
    for (int i = 0; i < 20; i++)
      if (i % 19 != 0) a[i + 1] = i;
  })");
  EXPECT_THAT(failure(), HasSubstr("copy(a[0:LENGTH])"));
}

TEST_F(ProgramTest, AScalarThatAPointerAlsoLeadsToIsRefused) {
  build(R"(int total, other;
  static void add(int *to) {
#pragma acc serial copy(total, to[0:1])
    { *to += 1; total += 10; }
  }
  int main(void) {
    add(&other);
    fprintf(stderr, "%d %d\n", total, other);
    add(&total);
  })");
  EXPECT_THAT(failure(),
              AllOf(HasSubstr("10 1\n"), ContainsRegex("p.c:3.*uses 'total' both by its name and through 'to'")));
}

constexpr std::string_view kRecord = R"(struct list { int n; int *p; };
  static int at(const struct list *list, int i) { return list->p[i]; }
  int main(void) {
    struct list s = {9, calloc(9, sizeof(int))}, *t = &s;
    int sum = 0;
)";

TEST_P(Launches, AHostAddressInARecordIsNamed) {
  build(std::string(kRecord) +
        "#pragma acc parallel loop reduction(+:sum)\nfor (int i = 0; i < 9; i++) sum += at(&s, i);\nreturn sum; }");
  EXPECT_THAT(GetParam() == "nvidia" ? failure() : run().errors,
              AllOf(ContainsRegex("p.c:2.*'s.p' holds a host address"), HasSubstr("copy(s.p[0:LENGTH])")));
}

TEST_F(ProgramTest, TheAdviceForAMemberBehindAPointerNamesTheMemberAndWorks) {
  const auto with = [](const std::string& clause) {
    return fmt::format(
        "{}#pragma acc parallel loop {}\nfor (int i = 0; i < t->n; i++) t->p[i] = i;\nprintf(\"%d\", s.p[8]); }}",
        kRecord, clause);
  };
  build(with(""));
  EXPECT_THAT(failure(), HasSubstr("such as copy(t->p[0:LENGTH]),"));
  build(with("copy(t->p[0:9])"));
  EXPECT_EQ(run().output, "8");
}

TEST_P(Launches, StaticGangsTakeTheirChunksInTurn) {
  build(R"(int main(int argc, char **argv) {
    int turn[11], seen[11], count = 0, sum = 0, chunk = argc + 1;
#pragma acc parallel num_gangs(3) firstprivate(count) copy(sum) copyout(turn, seen)
    {
#pragma acc loop gang(static:chunk)
      for (int i = 10; i >= 0; i--) turn[i] = count++;
#pragma acc loop gang(static:2) vector reduction(+:sum)
      for (int i = 0; i < 11; i++) seen[i] = count, sum += turn[10 - i];
    }
    for (int i = 0; i < 11; i++) printf("%d%d ", turn[10 - i], seen[i]);
    printf("%d", sum);
  })");
  EXPECT_EQ(run().output, "04 14 04 14 03 13 24 34 24 34 23 15");
}

TEST_P(Launches, RaiseNoFloatingPointExceptionOfTheirOwn) {
  build(R"(#include <fenv.h>
  int feenableexcept(int);
  int main(void) {
    int a[99];
    feenableexcept(FE_UNDERFLOW | FE_OVERFLOW | FE_INVALID | FE_DIVBYZERO);
#pragma acc parallel loop
    for (int i = 0; i < 99; i++) a[i] = i;
    printf("%d %d", a[98], fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT));
  })",
        {"-lm"});
  EXPECT_EQ(run().output, "98 0");
}

TEST_P(Launches, CheckedModeCoversPrivateArrays) {
  build(R"(int main(int argc, char **argv) {
    int n = 7 + argc, out[4], wide[n], reach = atoi(getenv("REACH"));
#pragma acc parallel loop gang private(wide[0:n]) copyout(out)
    for (int i = 0; i < 4; i++) {
      int own[9];
      for (int j = 0; j < 9 + reach / 2; j++) own[j] = j;
      for (int j = 0; j < n + reach; j++) wide[j] = own[j % 9];
      out[i] = wide[i];
    }
    printf("%d", out[3]);
  })");
  EXPECT_EQ(run({{"ACCTUNE_CHECK", "1"}, {"REACH", "0"}}).output, "3");
  EXPECT_THAT(failure({{"ACCTUNE_CHECK", "1"}, {"REACH", "1"}}), ContainsRegex("p.c:7.*'wide' is accessed outside"));
  EXPECT_THAT(failure({{"ACCTUNE_CHECK", "1"}, {"REACH", "2"}}), ContainsRegex("p.c:6.*'own' is accessed outside"));
}

}  // namespace
}  // namespace acctune::test
