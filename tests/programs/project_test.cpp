// A program of several files is tuned as people build one: apart, and then with --exe from another folder.
#include <gmock/gmock.h>

#include "programs/devices.h"

namespace acctune::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr std::string_view kHeader = R"(#pragma acc routine seq
double weight(double x);
double total(int n, const double *b);

static inline void weigh(int n, const double *restrict a, double *restrict b) {
#pragma acc parallel loop present(a, b)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) b[i * n + j] = weight(a[i * n + j]);
}
)";

constexpr std::string_view kLibrary = R"(#include "weigh.h"
#pragma acc routine seq
double weight(double x) { return 2 * x + 1; }

double total(int n, const double *b) {
  double sum = 0;
#pragma acc kernels present(b[0:n * n])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) sum += b[i * n + j];
  return sum;
}
)";

constexpr std::string_view kMain = R"(#include <stdio.h>
#include <stdlib.h>
#include "weigh.h"
int main(void) {
  int n;
  if (scanf("%d", &n) != 1) return 3;
  double *a = calloc(n * n, sizeof *a), *b = calloc(n * n, sizeof *b), sum = 0;
#pragma acc data copyin(a[0:n * n]) create(b[0:n * n])
  for (int repeat = 0; repeat < 5; repeat++) weigh(n, a, b), sum += total(n, b);
  printf("%.0f\n", sum);
}
)";

TEST(Project, IsTunedAcrossItsFilesWithNoRebuild) {
  const Workspace workspace;
  workspace.write("include/weigh.h", kHeader);
  workspace.write("src/total.c", kLibrary);
  workspace.write("src/main.c", kMain);
  workspace.write("run/size.txt", "600\r\n");
  const Words build = {"cc", "-O2", "-Iinclude", "src/main.c", "src/total.c", "-o", "run/program"};
  ASSERT_TRUE(succeeded(workspace.acctune(build)));

  const auto in_run_folder = [&](const std::string& script) {
    return workspace.run({"sh", "-c", "cd run && " + script, ACCTUNE_PROGRAM});
  };
  ASSERT_TRUE(succeeded(in_run_folder(R"("$0" tune --budget 8s --exe program --stdin size.txt)")));
  EXPECT_THAT(workspace.read("run/acctune-out/report.json"),
              AllOf(HasSubstr(R"("verified": true)"), HasSubstr("weigh_6"), HasSubstr("total_7")));
  EXPECT_EQ(in_run_folder("./program < size.txt").output, "1800000\n");

  ASSERT_TRUE(succeeded(in_run_folder(R"("$0" apply --write)")));
  EXPECT_EQ(workspace.read("src/total.c"), workspace.read("run/acctune-out/tuned/total.c"));
  ASSERT_TRUE(succeeded(workspace.acctune(build)));
  EXPECT_EQ(in_run_folder("ACCTUNE_DB= ./program < size.txt").output, "1800000\n");
}

}  // namespace
}  // namespace acctune::test
