#include <csignal>

#include <gmock/gmock.h>

#include "common/workspace.h"

namespace acctune::test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view kSum = R"(#include "limit.h"
long sum(void) {
  long total = 0;
#pragma acc parallel loop reduction(+:total)
  for (int i = 0; i < LIMIT * SCALE; i++) total += i;
  return total;
}
)";

constexpr std::string_view kMain = R"(#include <stdio.h>
long sum(void);
int main(void) { return printf("%ld %d\n", sum(), _OPENACC) < 0; }
)";

class Driver : public testing::Test, protected Workspace {
 protected:
  Driver() {
    write("include/limit.h", "#define LIMIT 50\n");
    write("lib/sum.c", kSum);
    write("main.c", kMain);
  }

  void expect_offloaded_sum(const std::string& program) const {
    const Outcome outcome = run({program}, {{"ACCTUNE_DEBUG", "1"}});
    EXPECT_EQ(outcome.output, "4950 202211\n");
    EXPECT_THAT(outcome.errors, HasSubstr("ACC: Execute kernel"));
  }
};

TEST_F(Driver, BuildsInOneStepWithOtherCompilersFlags) {
  const Outcome outcome = acctune({"cc", "-acc", "-fopenacc", "-ta=tesla", "-fast", "-Wall", "-Wextra", "-Werror", "-I",
                                   "include", "-DSCALE=2", "lib/sum.c", "main.c"});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_EQ(outcome.errors, "");
  expect_offloaded_sum("./a.out");
}

TEST_F(Driver, LinksObjectsFromAnArchive) {
  write("flags", "-Iinclude\r\n'-DSCALE=(1 + 1)'\r\n");
  ASSERT_TRUE(succeeded(acctune({"cc", "-c", "@flags", "lib/sum.c", "main.c"})));
  ASSERT_TRUE(succeeded(run({"ar", "rc", "libsum.a", "sum.o"})));
  ASSERT_TRUE(succeeded(acctune({"cc", "main.o", "-L.", "-lsum", "-oprogram"})));
  expect_offloaded_sum("./program");
}

TEST_F(Driver, BuildsASharedLibrary) {
  ASSERT_TRUE(succeeded(acctune({"cc", "-shared", "-fPIC", "-Iinclude", "-DSCALE=2", "lib/sum.c", "-o", "sum.so"})));
  ASSERT_TRUE(succeeded(acctune({"cc", "main.c", "./sum.so"})));
  expect_offloaded_sum("./a.out");
}

TEST_F(Driver, SourcesWithOneNameDoNotCollide) {
  write("sum.c", kMain);
  ASSERT_TRUE(succeeded(acctune({"c++", "-Iinclude", "-DSCALE=2", "lib/sum.c", "sum.c"})));
  expect_offloaded_sum("./a.out");
}

TEST_F(Driver, DependencyFilesNameTheUsersFiles) {
  ASSERT_TRUE(succeeded(acctune({"cc", "-c", "-MMD", "-Iinclude", "-DSCALE=2", "lib/sum.c", "-o", "lib/s.o"})));
  EXPECT_EQ(read("lib/s.d"), "lib/s.o: lib/sum.c include/limit.h\n");
  ASSERT_TRUE(succeeded(acctune({"cc", "-c", "-Wp,-MMD,s.d", "-Iinclude", "-DSCALE=2", "lib/sum.c"})));
  EXPECT_EQ(read("s.d"), "sum.o: lib/sum.c include/limit.h\n");
  ASSERT_TRUE(succeeded(acctune({"cc", "-c", "-MD", "-MT", "goal", "-MFmain.dep", "main.c"})));
  EXPECT_THAT(read("main.dep"), testing::AllOf(testing::StartsWith("goal: main.c"), HasSubstr("stdio.h")));
}

TEST_F(Driver, PreprocessingAndQuestionsGoToTheHostCompiler) {
  EXPECT_THAT(acctune({"cc", "-E", "main.c"}).output, HasSubstr("202211"));
  EXPECT_EQ(acctune({"cc", "-dumpmachine"}).output, run({"gcc", "-dumpmachine"}).output);
}

TEST_F(Driver, MinfoExplainsEachLoop) {
  const Outcome outcome = acctune({"cc", "-c", "-Minfo=accel", "-Iinclude", "-DSCALE=2", "lib/sum.c"});
  EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr("In sum:"), HasSubstr("lib/sum.c:5: "), HasSubstr("gang")));
  EXPECT_TRUE(has("sum.o"));
}

TEST_F(Driver, FailuresExitWithOneAndLeaveNoOutput) {
  write("broken.c", "int main(void) {\n#pragma acc parallel\n  { int x = ; }\n}\n");
  const std::vector<std::pair<Words, std::string>> failures = {
      {{"cc", "broken.c"}, "broken.c:3:"},
      {{"cc", "absent.c"}, "absent.c"},
      {{"cc", "lib/sum.c"}, "limit.h"},
      {{"cc", "main.c"}, "undefined "},
      {{"cc", "-gpu=cc90,managed", "main.c"}, "no managed or unified memory"},
      {{"cc", "-stdpar", "main.c"}, "needs managed memory"},
      {{"cc", "-mp=gpu", "main.c"}, "not OpenMP"},
      {{"cc", "-cudalib=cublas", "main.c"}, "-lcublas"},
      {{"cc", "-static", "main.c"}, "shared library"},
      {{"fc", "absent.f90"}, "absent.f90"},
  };
  for (const auto& [words, cause] : failures) {
    const Outcome outcome = acctune(words, {{"LC_ALL", "C"}});
    EXPECT_EQ(outcome.exit_status, 1) << cause;
    EXPECT_THAT(outcome.errors, testing::AllOf(HasSubstr(cause), Not(HasSubstr("internal error"))));
    EXPECT_FALSE(has("a.out"));
  }
}

TEST_F(Driver, OtherCompilersFlagsChooseTheDeviceAndTheProfile) {
  const Outcome built = acctune({"cc", "-ta=host", "-Msafeptr", "-h", "acc", "-tp", "zen2", "-Kieee", "--diag_suppress",
                                 "177", "-Iinclude", "-DSCALE=2", "lib/sum.c", "main.c"});
  ASSERT_TRUE(succeeded(built));
  EXPECT_THAT(built.errors, HasSubstr("'-Msafeptr' has no effect"));
  EXPECT_THAT(run({"./a.out"}, {{"ACC_DEVICE_TYPE", std::nullopt}, {"ACCTUNE_DEBUG", "1"}}).errors,
              Not(HasSubstr("ACC: Execute kernel")));
  expect_offloaded_sum("./a.out");  // The environment still has the last word.

  ASSERT_TRUE(succeeded(acctune({"cc", "-ta=nvidia,time", "-Iinclude", "-DSCALE=2", "lib/sum.c", "main.c"})));
  EXPECT_THAT(run({"./a.out"}).errors, HasSubstr("reached 1 time"));
}

TEST_F(Driver, NoaccBuildsASerialProgram) {
  ASSERT_TRUE(succeeded(acctune({"cc", "-noacc", "-D_OPENACC=0", "-Iinclude", "-DSCALE=2", "lib/sum.c", "main.c"})));
  const Outcome outcome = run({"./a.out"}, {{"ACCTUNE_DEBUG", "1"}});
  EXPECT_EQ(outcome.output + outcome.errors, "4950 0\n");
}

TEST_F(Driver, ServesAsCcUnderMake) {
  write("Makefile", "CFLAGS = -acc -MMD -Iinclude -DSCALE=2\nmain: main.o lib/sum.o\n-include lib/sum.d\n");
  const Words make = {"make", "CC=" ACCTUNE_PROGRAM "-cc"};
  ASSERT_TRUE(succeeded(run(make)));
  expect_offloaded_sum("./main");

  write("include/limit.h", "#define LIMIT 5\n");
  std::filesystem::last_write_time(path("include/limit.h"), std::filesystem::last_write_time(path("main")) + 1s);
  ASSERT_TRUE(succeeded(run(make)));
  EXPECT_EQ(run({"./main"}).output, "45 202211\n");
}

constexpr std::string_view kProject = R"(cmake_minimum_required(VERSION 3.25)
project(sums C)
add_library(sum lib/sum.c)
target_include_directories(sum PRIVATE include)
target_compile_definitions(sum PRIVATE SCALE=2)
add_executable(main main.c)
target_link_libraries(main sum)
)";

TEST_F(Driver, ServesAsCcUnderCMake) {
  write("CMakeLists.txt", std::string(kProject) + R"(find_package(OpenACC REQUIRED)
target_link_libraries(sum PUBLIC OpenACC::OpenACC_C)
)");
  ASSERT_TRUE(succeeded(run({"cmake", "-GNinja", "-Bout", "-DBUILD_SHARED_LIBS=ON"}, {{"CC", ACCTUNE_PROGRAM "-cc"}})));
  ASSERT_TRUE(succeeded(run({"ninja", "-Cout"})));
  expect_offloaded_sum("out/main");
  EXPECT_THAT(run({"ninja", "-Cout"}).output, HasSubstr("no work to do"));
}

TEST_F(Driver, CMakeArchivesForLinkTimeOptimisation) {
  write("CMakeLists.txt", kProject);
  ASSERT_TRUE(succeeded(
      run({"cmake", "-GNinja", "-Bout", "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON"}, {{"CC", ACCTUNE_PROGRAM "-cc"}})));
  ASSERT_TRUE(succeeded(run({"ninja", "-Cout"})));
  expect_offloaded_sum("out/main");
}

const std::filesystem::path& prefix() {
  static const auto folder = std::filesystem::path(ACCTUNE_PROGRAM).parent_path().parent_path();
  return folder;
}

TEST_F(Driver, FindPackageOffloadsSingleTargets) {
  write("CMakeLists.txt", std::string(kProject) + R"(find_package(acctune 0.1 REQUIRED)
acctune_offload(sum)
acctune_offload(main)
)");
  ASSERT_TRUE(succeeded(run({"cmake", "-GNinja", "-Bout"}, {{"CMAKE_PREFIX_PATH", prefix()}, {"CC", "gcc"}})));
  ASSERT_TRUE(succeeded(run({"ninja", "-Cout"})));
  expect_offloaded_sum("out/main");
}

TEST_F(Driver, PkgConfigLetsAnotherCompilerLink) {
  ASSERT_TRUE(succeeded(acctune({"cc", "-c", "-Iinclude", "-DSCALE=2", "lib/sum.c", "main.c"})));
  write("Makefile", "LDLIBS = $(shell pkg-config --libs acctune)\nmain: main.o sum.o\n");
  ASSERT_TRUE(succeeded(run({"make", "CC=gcc"}, {{"PKG_CONFIG_PATH", prefix() / "lib/pkgconfig"}})));
  expect_offloaded_sum("./main");
}

TEST_F(Driver, OtherLanguagesGoToTheHostCompiler) {
  write("empty.S", "#include \"limit.h\"\n");
  ASSERT_TRUE(succeeded(acctune({"cc", "-c", "-MMD", "-Iinclude", "empty.S"})));
  EXPECT_TRUE(has("empty.o"));
  EXPECT_EQ(read("empty.d"), "empty.o: empty.S include/limit.h\n");
}

TEST_F(Driver, IsNotItsOwnHostCompiler) {
  const Outcome outcome = acctune({"cc", "-c", "main.c"}, {{"ACCTUNE_CC", "/absent/acctune-cc"}});
  EXPECT_THAT(outcome.errors, HasSubstr("cannot be its own host compiler"));
}

TEST_F(Driver, ServesBehindOrInFrontOfAnMpiWrapper) {
  write("main.c", "#include <mpi.h>\nint (*needs_mpi)(void) = MPI_Finalize;\n" + std::string(kMain));
  const Environment behind = {{"OMPI_CC", ACCTUNE_PROGRAM "-cc"}};
  ASSERT_TRUE(succeeded(run({"mpicc", "-acc", "-Iinclude", "-DSCALE=2", "lib/sum.c", "main.c", "-obehind"}, behind)));
  expect_offloaded_sum("./behind");
  ASSERT_TRUE(succeeded(acctune({"cc", "-Iinclude", "-DSCALE=2", "lib/sum.c", "main.c"}, {{"ACCTUNE_CC", "mpicc"}})));
  expect_offloaded_sum("./a.out");
  EXPECT_THAT(acctune({"cc", "--host-compiler", "mpicc", "--version"}, behind).errors, HasSubstr("not both"));
  EXPECT_THAT(acctune({"cc", "--host-compiler=mpicc", "--version"}, behind).errors, HasSubstr("not both"));
}

TEST_F(Driver, OpenMpsLibraryDoesNotTakeOverTheRoutines) {
  write("map.c", R"(#include <openacc.h>
int mapped(void) {
  int value[1] = {0};
  acc_copyin(value, sizeof value);
#pragma acc serial present(value)
  value[0] = 1;
  acc_copyout(value, sizeof value);
  return value[0];
}
)");
  write("main.c",
        "int mapped(void), omp_get_max_threads(void);\nint main(void) { return mapped() * omp_get_max_threads() < 1; "
        "}\n");
  ASSERT_TRUE(succeeded(acctune({"cc", "main.c", "map.c", "-lgomp"})));
  EXPECT_TRUE(succeeded(run({"./a.out"})));
  ASSERT_TRUE(succeeded(acctune({"cc", "-shared", "-fPIC", "map.c", "-o", "map.so"})));
  ASSERT_TRUE(succeeded(run({"gcc", "-fopenmp", "main.c", "./map.so"})));
  EXPECT_TRUE(succeeded(run({"./a.out"})));
}

TEST_F(Driver, ASignalLeavesNoTemporaryFile) {
  write("stop", "#!/bin/sh\ncase \"$*\" in *sum.o*) kill -TERM $PPID $$;; esac\nexec gcc \"$@\"\n");
  std::filesystem::permissions(path("stop"), std::filesystem::perms::owner_all);
  std::filesystem::create_directory(path("tmp"));
  const Outcome outcome = acctune({"cc", "-c", "-Iinclude", "-DSCALE=2", "lib/sum.c", "-o", "sum.o"},
                                  {{"ACCTUNE_CC", path("stop")}, {"TMPDIR", path("tmp")}});
  EXPECT_EQ(outcome.signal, SIGTERM) << outcome.errors;
  EXPECT_TRUE(std::filesystem::is_empty(path("tmp")));
}

TEST_F(Driver, NeverOverwritesASource) {
  EXPECT_EQ(acctune({"cc", "-c", "-Iinclude", "-DSCALE=2", "lib/sum.c", "-o", "./lib/sum.c"}).exit_status, 2);
  EXPECT_EQ(read("lib/sum.c"), kSum);
}

}  // namespace
}  // namespace acctune::test
