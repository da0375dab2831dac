// Whole programs, built by acctune and run.
#include <gmock/gmock.h>

#include "common/workspace.h"

namespace acctune::test {
namespace {

using ::testing::HasSubstr;

std::string output_on(const Workspace& workspace, const std::string& device) {
  const Outcome outcome = workspace.run({"./program"}, {{"ACC_DEVICE_TYPE", device}});
  EXPECT_TRUE(succeeded(outcome)) << device;
  return outcome.output;
}

/// Builds ./program, with no word from any compiler.
void build(const Workspace& workspace, Words words) {
  words.insert(words.end(), {"-Wall", "-Wextra", "-Wshadow", "-O1", "-o", "program"});
  const Outcome outcome = workspace.acctune(words);
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.errors, "");
}

class Sample : public ::testing::TestWithParam<std::string> {};

TEST_P(Sample, PrintsWhatItDoesWithoutOpenAcc) {
  const Workspace workspace;
  const std::string source = in_repository("tests/frontend/programs") / GetParam();
  const bool is_c = source.ends_with(".c");
  const Words flags{source, GetParam() == "old_style.c" ? "-std=gnu89" : "-O0", "-w", "-lm", "-o"};
  const auto command = [&](Words words, const std::string& program) {
    words.insert(words.end(), flags.begin(), flags.end());
    words.push_back(program);
    return words;
  };
  ASSERT_TRUE(succeeded(workspace.run(command({is_c ? "gcc" : "g++", "-I", in_repository("include")}, "serial"))));
  ASSERT_TRUE(succeeded(workspace.acctune(command({is_c ? "cc" : "c++"}, "program"))));
  const std::string expected = workspace.run({"./serial"}).output;
  ASSERT_NE(expected, "");
  EXPECT_EQ(output_on(workspace, "multicore"), expected);
  EXPECT_EQ(output_on(workspace, "nvidia"), expected);  // The stand-in, which catches any use of a host address.
  EXPECT_EQ(output_on(workspace, "host"), expected);
}

INSTANTIATE_TEST_SUITE_P(Frontend, Sample,
                         ::testing::Values("expressions.c", "clauses.c", "old_style.c", "classes.cpp", "instances.cpp",
                                           "aliases.cpp"),
                         [](const auto& sample) { return sample.param.substr(0, sample.param.find('.')); });

TEST(HostRewrite, KeepsFilesAndLinesThroughHeadersAndMacros) {
  const Workspace workspace;
  workspace.write("lib/size.h", "#define SIZE 8\n");
  workspace.write("lib/fill.h",
                  "\xEF\xBB\xBF#pragma once\r\n"
                  "#include \"size.h\"\r\n"
                  "static inline void fill(int *a) {\r\n"
                  "\t#pragma acc parallel loop \\\r\n"
                  "\t  copyout(a[0:SIZE]) // why\r\n"
                  "\tfor (int i = 0; i < SIZE; i++) a[i] = i;\r\n"
                  "\tprintf(\"%s:%d \", __FILE__, __LINE__);\r\n"
                  "}");
  workspace.write("lib/all.h", "#include \"fill.h\"\n");
  workspace.write("main.c", R"(#include <stdio.h>
#include "lib/fill.h"
#include "lib/all.h"
#define EACH(i, statement) _Pragma("omp simd") for (int i = 0; i < 1; i++) {} \
  _Pragma("acc parallel loop") for (int i = 0; i < SIZE; i++) statement
int main(void) {
  int a[SIZE];
  fill(a);
  EACH(k,
       a[k] *= 2);
  printf("%s:%d %d\n", __FILE__, __LINE__, a[7]);
  return 0;
})");
  build(workspace, {"cc", "main.c", "-fopenmp"});
  EXPECT_EQ(output_on(workspace, "multicore"), "lib/fill.h:7 main.c:11 14\n");
}

TEST(HostRewrite, DataRegionsEndOnEveryWayOut) {
  const Workspace workspace;
  workspace.write("main.cpp", R"(#include <openacc.h>
#include <cstdio>
int cell[1];
void leave(bool throws) {
  #pragma acc declare copy(cell)
  #pragma acc serial
  cell[0] += 1;
  if (throws) throw 1;
}
int main() {
  leave(false);
  try { leave(true); } catch (int) {}
  for (;;)
    #pragma acc data copy(cell)
    {
      #pragma acc serial
      cell[0] += 10;
      break;
    }
  std::printf("%d %d\n", cell[0], acc_is_present(cell, sizeof cell));
})");
  build(workspace, {"c++", "main.cpp", "-Wzero-as-null-pointer-constant", "-Wold-style-cast", "-pedantic"});
  EXPECT_EQ(output_on(workspace, "multicore"), "12 0\n");
}

TEST(HostRewrite, ReadsNoVariableThatMayHaveNoValue) {
  const Workspace workspace;
  workspace.write("main.c", R"(#include <stdio.h>
int main(int count, char **words) {
  int scale, a[2] = {0};
#ifdef SCALED
  scale = 3;
#endif
  const int is_scaled = 0;
#pragma acc parallel loop copy(a)
  for (int i = 0; i < 2; i++) a[i] = is_scaled ? scale : count;
  printf("%d %s", a[1], words[0]);
})");
  build(workspace, {"cc", "main.c"});
  EXPECT_EQ(output_on(workspace, "multicore"), "1 ./program");
}

TEST(HostRewrite, ARegionOnTheHostKeepsItsPrivateDataToItself) {
  const Workspace workspace;
  workspace.write("main.c", R"(#include <openacc.h>
#include <stdio.h>
int main(int argc, char **argv) {
  int scalar = 1, array[2] = {2, 3}, seen[2], *absent = 0;
  #pragma acc serial if(argc > 5) firstprivate(scalar, array) copyout(seen) copy(absent[0:*absent])
  {
    scalar += array[1]++;
    seen[0] = scalar + array[1];
    seen[1] = acc_on_device(acc_device_host);
  }
  printf("%d %d %d %d\n", scalar, array[1], seen[0], seen[1]);
  return !argv;
})");
  build(workspace, {"cc", "main.c"});
  EXPECT_EQ(output_on(workspace, "multicore"), "1 3 8 1\n");
}

TEST(HostRewrite, RoutinesAndGlobalsCrossFilesAndOpenMpStillRuns) {
  const Workspace workspace;
  workspace.write(
      "scale.h",
      "extern int gain;\n#pragma acc declare create(gain)\n#pragma acc routine seq\nint scaled(int value);\n");
  workspace.write("scale.c", "#include \"scale.h\"\nint gain;\nint scaled(int value) { return value * gain; }\n");
  workspace.write("main.c", R"(#include <omp.h>
#include <stdio.h>
#include "scale.h"
int main(void) {
  int totals[2] = {0, 0};
  #pragma acc serial
  gain = 3;
  #pragma omp parallel num_threads(2) default(none) shared(totals)
  {
    int total = 0;
    const int thread = omp_get_thread_num();
    #pragma GCC unroll 2
    #pragma acc parallel loop reduction(+:total)
    for (int i = 0; i < 4; i++) total += scaled(i + thread);
    totals[thread] = total;
  }
  printf("%d %d %d\n", totals[0], totals[1], gain);
  return 0;
})");
  build(workspace, {"cc", "-fopenmp", "main.c", "scale.c"});
  EXPECT_EQ(output_on(workspace, "multicore"), "18 30 0\n");
}

TEST(HostRewrite, HostDataGivesTheDevicesAddresses) {
  const Workspace workspace;
  workspace.write("main.c", R"(#include <openacc.h>
#include <stdio.h>
int main(void) {
  double array[4] = {0}, scalar = 0, absent[1] = {0};
  struct { double *member; } record = {array + 2};
  void *seen[4];
  #pragma acc data copy(array, scalar)
  {
    #pragma acc host_data use_device(array, scalar, record.member, absent) if_present
    {
      seen[0] = array, seen[1] = &scalar, seen[2] = record.member, seen[3] = absent;
      #pragma acc serial
      array[1] = 5;
    }
    printf("%d %d %d %d", seen[0] == acc_deviceptr(array), seen[1] == acc_deviceptr(&scalar),
           seen[2] == acc_deviceptr(array + 2), seen[3] == absent);
  }
  printf(" %g\n", array[1]);
  return 0;
})");
  build(workspace, {"cc", "main.c"});
  EXPECT_EQ(output_on(workspace, "multicore"), "1 1 1 1 5\n");
}

TEST(HostRewrite, ARecordsPointersAndBoundsAreThoseThatTheDeviceSees) {
  const Workspace workspace;
  workspace.write("main.c", R"(#include <openacc.h>
#include <stdio.h>
struct List { int count; int *items; };
struct Buffers { int *front, *back; };
static void flip(struct Buffers *both) { int *old = both->front; both->front = both->back; both->back = old; }
int main(void) {
  int a[4] = {0}, b[4] = {0};
  struct List list = {3, a};
  #pragma acc parallel loop
  for (int i = 0; i < list.count; i++) list.items[i] = 1;
  acc_copyin(&list, sizeof list);
  list.count = 1;
  #pragma acc parallel loop
  for (int i = 0; i < list.count; i++) list.items[i] += 1;
  struct Buffers buffers = {a, b};
  #pragma acc data copy(a, b)
  #pragma acc serial
  { flip(&buffers); buffers.front[0] = 7; }
  printf("%d %d %d %d\n", a[0], a[2], a[3], b[0]);
})");
  build(workspace, {"cc", "main.c"});
  EXPECT_EQ(output_on(workspace, "nvidia"), "2 2 0 7\n");
}

TEST(HostRewrite, ALibraryWithRegionsCanBeClosedAndOpenedAgain) {
  const Workspace workspace;
  workspace.write("plugin.c", "void step(int *a) {\n#pragma acc serial copy(a[0:1])\na[0]++;\n}\n");
  workspace.write("main.c", R"(#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  int count = 0;
  for (int round = 0; round < 2; round++) {
    void *plugin = dlopen("./plugin.so", RTLD_NOW);
    ((void (*)(int *))dlsym(plugin, "step"))(&count);
    dlclose(plugin);
  }
  printf("%d\n", count);
})");
  ASSERT_TRUE(succeeded(workspace.acctune({"cc", "-shared", "-fPIC", "plugin.c", "-o", "plugin.so"})));
  build(workspace, {"cc", "main.c"});
  const Outcome outcome = workspace.run({"./program"}, {{"ACC_DEVICE_TYPE", "multicore"}, {"ACCTUNE_TIME", "1"}});
  EXPECT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.output, "2\n");
  EXPECT_THAT(outcome.errors, HasSubstr("compute region reached 2 times"));
}

TEST(DeviceCode, PrintsAndAsserts) {
  const Workspace workspace;
  workspace.write("main.c", R"(#include <assert.h>
#include <stdio.h>
int main(int argc, char **argv) {
  #pragma acc serial
  printf("%s %d%% %.1f\n", "at", argc, 0.5f);
  #pragma acc serial
  assert(argc > 1);
  return !argv;
})");
  build(workspace, {"cc", "main.c"});
  const Outcome outcome = workspace.run({"./program"});
  EXPECT_FALSE(outcome.succeeded());
  EXPECT_EQ(outcome.output, "at 1% 0.5\n");
  EXPECT_THAT(outcome.errors, ::testing::AllOf(HasSubstr("main.c:7"), HasSubstr("argc > 1")));
}

}  // namespace
}  // namespace acctune::test
