#include "database/database.h"
#include "program_fixture.h"

namespace acctune::test {
namespace {

using Faults = ProgramOnBothDevices;
ACCTUNE_ON_BOTH_DEVICES(Faults);

TEST_P(Faults, ACrashNamesTheRegionAndItsSchedule) {
  build(R"(int main(void) {
    int *wild = (int *)4096;
    printf("before");
#pragma acc parallel loop deviceptr(wild)
    for (int i = 0; i < 100; i++) wild[i] = i;
  })");
  EXPECT_THAT(failure(), AllOf(ContainsRegex("p.c:4.*error: the kernel main_4 failed"),
                               HasSubstr("default schedule \"0 "), HasSubstr("ACCTUNE_CHECK=1")));
}

TEST_P(Faults, CheckedModeNamesTheArrayIndexBoundsAndLine) {
  build(R"(int main(void) {
    float *a = calloc(100, sizeof *a), *b = calloc(100, sizeof *b);
#pragma acc parallel loop copyin(a[10:50]) copyout(b[10:50]) async
    for (int i = 10; i < 60; i++)
      b[i] = a[i - 1];
#pragma acc wait
  })");
  EXPECT_THAT(failure({{"ACCTUNE_CHECK", "1"}}),
              ContainsRegex("p.c:5.*'a' is accessed at index 9, outside a\\[10:50\\]"));
}

TEST_P(Faults, AFailedAssertionNamesItsLine) {
  build(R"(int main(void) {
#pragma acc parallel loop
    for (int i = 0; i < 100; i++)
      assert(i != 77);
  })");
  EXPECT_THAT(failure(), ContainsRegex("p.c:4.*i != 77"));
}

using Diagnostics = ProgramTest;

TEST_F(Diagnostics, AFaultOnAQueueListsTheCandidates) {
  build(R"(int main(void) {
    int *good = acc_malloc(400), *wild = (int *)4096;
#pragma acc parallel loop deviceptr(good) async(1)
    for (int i = 0; i < 100; i++) good[i] = i;
#pragma acc parallel loop deviceptr(wild) async(1)
    for (int i = 0; i < 100; i++) wild[i] = i;
#pragma acc wait
  })");
  EXPECT_THAT(failure(), AllOf(HasSubstr("p.c:7: error"), HasSubstr("main_3 from p.c:3 on async(1)"),
                               HasSubstr("main_5 from p.c:5 on async(1)"), HasSubstr("ACCTUNE_CHECK=1")));
}

TEST_F(Diagnostics, AFaultThatNothingWaitsForIsStillReported) {
  build(R"(int main(void) {
    int *wild = (int *)4096;
#pragma acc serial deviceptr(wild) async
    *wild = 1;
  })");
  EXPECT_THAT(failure(), HasSubstr("the kernel main_3 failed"));
}

TEST_F(Diagnostics, APointerWithNoSectionNamesTheClauseToAdd) {
  build(R"(int main(void) {
    int order[4] = {3, 1, 0, 2}, *values = calloc(4, sizeof *values);
#pragma acc parallel loop
    for (int i = 0; i < 4; i++) values[order[i]] = i;
  })");
  EXPECT_THAT(failure(),
              AllOf(HasSubstr("p.c:3: error: 'values' is not present"), HasSubstr("copy(values[0:LENGTH])")));
}

TEST_F(Diagnostics, ReadingWhatWasNeverWrittenIsOneWarning) {
  build(R"(int main(void) {
    static int sums[9], scratch[9], unset[9], out[9];
    for (int round = 0; round < 2; round++) {
#pragma acc parallel loop copyout(sums, out) create(scratch, unset)
      for (int i = 0; i < 9; i++) {
        scratch[i] = i;
        sums[i] += scratch[i];
        out[i] = unset[i];
      }
    }
  })");
  const std::string errors = run().errors;
  EXPECT_THAT(errors, AllOf(ContainsRegex("p.c:7[:0-9]* warning: 'sums' is read on the device before"),
                            ContainsRegex("p.c:8[:0-9]* warning: 'unset' is read")));
  EXPECT_EQ(occurrences(errors, "warning:"), 2);
}

constexpr const char* kSweeps = R"(int main(void) {
  static double a[1 << 20];
#pragma acc data copy(a)
  for (int n = 100; n < 400; n += 100) {
#pragma acc parallel loop num_gangs(2) vector_length(64) async(3)
    for (int i = 0; i < n; i++) a[i] += 1;
#pragma acc wait(3)
  }
  printf("%g", a[150]);
})";

TEST_F(Diagnostics, TheTraceGrowsWithItsLevel) {
  build(kSweeps);
  const std::string third = run({{"ACCTUNE_DEBUG", "3"}}).errors;
  EXPECT_THAT(third, AllOf(HasSubstr("Kernel cache miss"), HasSubstr("registers"),
                           HasSubstr("argument 'a' is in 'a' (8388608 bytes) from p.c:3: host 0x")));
  EXPECT_EQ(occurrences('\n' + third, "\nACC: "), occurrences(third, "\n"));
  EXPECT_THAT(run({{"ACCTUNE_DEBUG", "3"}}).errors,
              AllOf(HasSubstr("Kernel cache hit for main_5, while the device started"), Not(HasSubstr("cache miss"))));
  EXPECT_THAT(run({{"CRAY_ACC_DEBUG", "2"}}).errors,
              AllOf(ContainsRegex("blocks:[12] threads:64"), Not(HasSubstr("registers"))));
  const std::string first = run({{"ACCTUNE_DEBUG", "1"}}).errors;
  EXPECT_EQ(occurrences(first, "ACC: Execute kernel main_5 async(3) from p.c:5\nACC: Wait async(3) from p.c:7\n"), 3);
  EXPECT_THAT(run({{"PGI_ACC_NOTIFY", "1"}}).errors, AllOf(HasSubstr("Execute kernel"), Not(HasSubstr("copy to"))));
  EXPECT_THAT(run({{"NV_ACC_NOTIFY", "2"}}).errors, AllOf(HasSubstr("copy to acc 'a'"), Not(HasSubstr("Execute"))));
  EXPECT_THAT(failure({{"ACCTUNE_DEBUG", "loud"}}), HasSubstr("ACCTUNE_DEBUG is 'loud', but must be a number"));
}

TEST_F(Diagnostics, TheProfileCountsAStagedCopyOnce) {
  build(kSweeps);
  EXPECT_THAT(run({{"NV_ACC_TIME", "1"}}).errors,
              AllOf(HasSubstr("3: data region reached 1 time\n        3: data copyin transfers: 1 (8388608 bytes)"),
                    HasSubstr("5: compute region reached 3 times\n        5: kernel main_5 launched 3 times\n"
                              "            grid: ["),
                    ContainsRegex("total=.* max=.* min=.* avg="), HasSubstr("device start: "), HasSubstr("JIT: ")));
}

TEST_F(Diagnostics, RegionsAreNvtxRanges) {
  workspace.write("tool.c", R"(#include <stdio.h>
    #define NVTX_NO_IMPL
    #include <nvtx3/nvToolsExt.h>
    static int push(const char *name) { return printf("<%s", name); }
    static int pop(void) { return printf(">"); }
    int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get) {
      NvtxFunctionTable table;
      unsigned size;
      ((const NvtxExportTableCallbacks *)get(NVTX_ETID_CALLBACKS))->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size);
      *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
      *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
      return 1;
    })");
  if (!workspace.run({"gcc", "-shared", "-fPIC", "-I/usr/local/cuda/include", "tool.c", "-o", "tool.so"}).succeeded()) {
    GTEST_SKIP() << "there are no NVTX headers";
  }
  build(kSweeps);
  EXPECT_THAT(run({{"NVTX_INJECTION64_PATH", workspace.path("tool.so")}}).output,
              HasSubstr("<data region p.c:3><compute region p.c:5><wait directive p.c:7>"));
}

TEST_F(Diagnostics, ADamagedDatabaseIsOneWarning) {
  build(kSweeps);
  workspace.write("acctune.db", "This is not a database, though it is long enough to have been one.");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.output, "2");
  EXPECT_EQ(occurrences(outcome.errors, "warning: all regions run untuned"), 1);
  EXPECT_EQ(run({{"ACCTUNE_DB", ""}}).errors, "");
}

TEST_F(Diagnostics, AStoredScheduleIsUsedOnlyIfItIsLegal) {
  build(kSweeps);
  const std::string trace = run({{"ACCTUNE_DEBUG", "3"}}).errors;
  const std::string key = trace.substr(trace.find("key ") + 4, 32);
  const auto run_with = [&](const std::string& schedule) {
    const database::Winner winner{.key = {key, {"Stand-in for a GPU", "sm_90"}, {200}}, .schedule = schedule};
    database::write_winners(workspace.path("acctune.db"), {&winner, 1});
    const Outcome outcome = run({{"ACCTUNE_DEBUG", "2"}});
    EXPECT_EQ(outcome.output, "2");
    return outcome.errors;
  };
  const std::string tuned = run_with("0 gang vector(32)");
  EXPECT_EQ(occurrences(tuned, "threads:32 async(3) from p.c:5 (tuned)"), 3);
  EXPECT_EQ(occurrences(tuned, "exact shape"), 1);
  EXPECT_EQ(occurrences(tuned, "nearest shape"), 2);
  for (const char* bad : {"0 gang vector(4096)", "7 gang", "fast, please"}) {
    const std::string errors = run_with(bad);
    EXPECT_EQ(occurrences(errors, "warning: the stored schedule cannot be used"), 1) << errors;
    EXPECT_THAT(errors, Not(HasSubstr("(tuned)")));
  }
}

TEST_F(Diagnostics, TheEnvironmentChoosesTheDevice) {
  build(kSweeps);
  const auto started = [&](Environment variables) {
    variables.emplace("ACCTUNE_DEBUG", "1");
    return run(variables).errors;
  };
  EXPECT_THAT(started({{"ACC_DEVICE_TYPE", " NVIDIA"}, {"ACC_DEVICE_NUM", "1"}, {"STAND_IN_DEVICES", "2"}}),
              HasSubstr("Start nvidia device 1"));
  EXPECT_THAT(started({{"ACC_DEVICE_TYPE", std::nullopt}}), HasSubstr("Start nvidia device 0"));
  EXPECT_THAT(started({{"ACC_DEVICE_TYPE", std::nullopt}, {"STAND_IN_DEVICES", "0"}}),
              HasSubstr("Start multicore device"));
  EXPECT_EQ(started({{"ACC_DEVICE_TYPE", "host"}}), "");
  EXPECT_THAT(failure({{"STAND_IN_DEVICES", "0"}}), HasSubstr("p.c:3: error: there is no nvidia device"));
  EXPECT_THAT(failure({{"ACC_DEVICE_NUM", "4"}}), HasSubstr("there is no nvidia device number 4"));
  EXPECT_THAT(failure({{"ACC_DEVICE_TYPE", "fpga"}}), HasSubstr("'fpga' is not a device type"));
}

}  // namespace
}  // namespace acctune::test
