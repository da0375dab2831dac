// How a region's variables reach its kernels and come back.
#include "program_fixture.h"

namespace acctune::test {
namespace {

using Arguments = ProgramOnBothDevices;
ACCTUNE_ON_BOTH_DEVICES(Arguments);

TEST_P(Arguments, AReductionCostsOneLaunchAndNoCopy) {
  build(R"(int main(void) {
    long sum = 5;
#pragma acc parallel loop reduction(+:sum)
    for (int i = 0; i < 1000; i++) sum += i;
    printf("%ld", sum);
  })");
  const Outcome outcome = run({{"ACCTUNE_DEBUG", "1"}});
  EXPECT_EQ(outcome.output, "499505");
  EXPECT_EQ(occurrences(outcome.errors, "ACC: Execute kernel"), 1);
  EXPECT_THAT(outcome.errors, Not(HasSubstr("Transfer")));
}

TEST_P(Arguments, QueuedReductionsIntoOneScalarAddUp) {
  build(R"(int main(void) {
    long sum = 0;
    for (int round = 0; round < 3; round++) {
#pragma acc parallel loop reduction(+:sum) async(1)
      for (int i = 0; i < 100; i++) sum += i;
    }
#pragma acc wait(1)
    printf("%ld", sum);
  })");
  EXPECT_EQ(run().output, "14850");
}

TEST_P(Arguments, ALoopBoundOnTheDeviceIsTheDevicesValue) {
  build(R"(static int n = 10;
  static int count(void) {
    int total = 0;
#pragma acc parallel loop reduction(+:total) present(n)
    for (int i = 0; i < n; i++) total++;
    return total;
  }
  int main(void) {
#pragma acc data copyin(n)
    {
      n = 300;
      printf("%d ", count());
#pragma acc update device(n)
      printf("%d ", count());
#pragma acc serial present(n)
      n = 2000;
      printf("%d", count());
    }
  })");
  EXPECT_EQ(run().output, "10 300 2000");
}

TEST_P(Arguments, OverlappingImpliedSectionsShareOneCopy) {
  build(R"(int main(void) {
    int *a = calloc(30, sizeof *a), *b = a + 5, n = 10;
#pragma acc serial
    for (int i = 0; i < n; i++) b[i] = a[i] + 1;
    printf("%d %d %d", a[5], a[14], a[15]);
  })");
  const Outcome outcome = run({{"ACCTUNE_DEBUG", "1"}});
  EXPECT_EQ(outcome.output, "1 2 0");
  EXPECT_THAT(outcome.errors, HasSubstr("Transfer 1 item (to acc 60 bytes"));
}

TEST_P(Arguments, SubscriptsThatMayLeaveThePresentPartAreAWarning) {
  build(R"(int main(void) {
    int *a = calloc(20, sizeof *a), *wanted = calloc(20, sizeof *wanted);
#pragma acc data copy(a[0:10], wanted[0:20])
#pragma acc parallel loop
    for (int i = 0; i < 20; i++) if (wanted[i]) a[i] = 1;
  })");
  const std::string errors = run().errors;
  EXPECT_THAT(errors, HasSubstr("the subscripts of 'a' reach outside the part that is present"));
  EXPECT_THAT(errors, HasSubstr("They span its elements 0 to 19. The device has its elements 0 to 9"));
  EXPECT_THAT(errors, ::testing::Not(HasSubstr("'wanted'")));
}

TEST_P(Arguments, APointerFindsTheSectionThatItsSubscriptsReach) {
  build(R"(static void mark(int *a, int first) {
#pragma acc parallel loop
    for (int i = first; i < first + 10; i++) a[i] = first;
  }
  int main(void) {
    int *a = calloc(100, sizeof *a);
#pragma acc data copy(a[20:10], a[60:10])
    {
      mark(a, 60);
      mark(a, 20);
      printf("%d ", a[60]);
    }
    printf("%d %d", a[29], a[69]);
  })");
  EXPECT_EQ(run().output, "0 20 60");
}

TEST_P(Arguments, RowsThatTwoPointersShareAreNotTakenToBeApart) {
  build(R"(int main(void) {
    int n = 500, *row = calloc(2, sizeof *row), **t = malloc(n * sizeof *t);
    for (int i = 0; i < n; i++) t[i] = row;
#pragma acc kernels copy(t[0:n][0:2])
    for (int i = 0; i < n; i++) t[i][1] = t[i][1] * 3 % 1009 + i;
    int want = 0;
    for (int i = 0; i < n; i++) want = want * 3 % 1009 + i;
    printf("%d", row[1] == want);
  })");
  EXPECT_EQ(run().output, "1");
}

TEST_P(Arguments, ARoutineInAnotherFileSeesItsGlobals) {
  workspace.write("other.c", R"(int offset = 7;
#pragma acc declare create(offset)
    static const int squares[3] = {0, 1, 4};
#pragma acc routine seq
    int shifted(int i) { return squares[i] + offset; })");
  build(R"(extern int offset;
#pragma acc routine seq
  int shifted(int i);
  int main(void) {
    int a[3];
    offset = 10;
#pragma acc update device(offset)
#pragma acc parallel loop copyout(a)
    for (int i = 0; i < 3; i++) a[i] = shifted(i);
    printf("%d", a[2]);
  })",
        {"other.c"});
  EXPECT_EQ(run().output, "14");
}

TEST_P(Arguments, AnArrayMayHaveMoreElementsThanAnIntCounts) {
  // Only its last pages are touched.
  build(R"(int main(void) {
    enum { kWidth = 1 << 16, kRows = (1 << 15) + 2 };
    char (*rows)[kWidth] = malloc(sizeof *rows * kRows), *all = rows[0];
    const long count = sizeof *rows * kRows;
    long sum = 0;
#pragma acc data create(all[0:count])
    {
#pragma acc parallel loop collapse(2)
      for (int i = kRows - 2; i < kRows; i++)
        for (int j = kWidth - 4; j < kWidth; j++) rows[i][j] = 1 + i % 2;
      all[count - 1] = 7;
#pragma acc update device(all[count - 1:1])
#pragma acc parallel loop reduction(+:sum)
      for (long k = count - 4; k < count; k++) sum += all[k];
#pragma acc update self(rows[kRows - 2:2][kWidth - 4:2])
    }
    printf("%ld %d %d", sum, rows[kRows - 2][kWidth - 3], rows[kRows - 1][kWidth - 3]);
    free(rows);
  })");
  EXPECT_EQ(run().output, "13 1 2");
}

TEST_P(Arguments, ManyHostThreadsRunOneRegion) {
  build(R"(int main(void) {
    int wrong = 0, common[64];
    for (int i = 0; i < 64; i++) common[i] = i;
#pragma omp parallel for num_threads(16) reduction(+:wrong)
    for (int task = 0; task < 200; task++) {
      int sum = 0, n = 1 + task % 64;
#pragma acc parallel loop reduction(+:sum) copyin(common)
      for (int i = 0; i < n; i++) sum += common[i];
      wrong += sum != n * (n - 1) / 2;
    }
    printf("%d", wrong);
  })",
        {"-fopenmp"});
  EXPECT_EQ(run().output, "0");
}

}  // namespace
}  // namespace acctune::test
