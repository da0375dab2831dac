// Tuning as part of a project: acctune.toml, compile_commands.json, another compiler and acctune bench.
#include "search/tuned_program.h"

namespace acctune::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;
using testing::Not;

::testing::AssertionResult fails_with(const Outcome& outcome, int status, std::string_view cause) {
  if (outcome.exit_status == status && outcome.errors.find(cause) != std::string::npos)
    return ::testing::AssertionSuccess();
  return ::testing::AssertionFailure() << "exit status " << outcome.exit_status << '\n' << outcome.errors;
}

class Project : public testing::Test, protected TunedProgram {
 protected:
  Project() : TunedProgram(kRowSums) {}

  /// A compiler that gives every source but the original one more flag.
  std::string faulty_compiler(const std::string& flag) const {
    write("faulty", "for word; do case $word in a.c) flag=; break;; *) flag='" + flag +
                        "';; esac; done\n"
                        "exec gcc -fopenacc -foffload=disable ${flag:+\"$flag\"} \"$@\"\n");
    return "sh faulty";
  }
};

TEST_F(Project, ItsFileNamesTheProgramForTuneAndBench) {
  const std::string name = "<b>$(touch ran) 'é'.c";
  write(name, "#ifdef GIVEN\n" + std::string(kRowSums) + "#endif\n");
  write("acctune.toml",
        "[program]\r\nsources = [\"" + name + "\"]\r\nflags = ['-DGIVEN']\r\ninputs = [[36], [20]]\r\n");
  const Outcome tuned = tune({});
  ASSERT_TRUE(succeeded(tuned));
  EXPECT_THAT(tuned.errors, testing::StartsWith("The program will be run several times"));
  EXPECT_THAT(acctune({"db", "list"}).output, AllOf(HasSubstr(name + ":9"), HasSubstr("36x36"), HasSubstr("20x20")));
  EXPECT_THAT(read("acctune-out/report.html"), AllOf(HasSubstr("&lt;b&gt;$(touch ran)"), Not(HasSubstr("<b>$"))));
  EXPECT_EQ(acctune({"report", "--format", "markdown"}).output, read("acctune-out/report.md"));
  EXPECT_FALSE(has("ran"));

  const report::Region region = report().regions.at(1);
  EXPECT_THAT(region.diff,
              AllOf(testing::StartsWith("@@"), HasSubstr("\n-#pragma acc parallel loop gang vector_length(256)")));
  EXPECT_THAT(region.reasons, Contains(testing::ContainsRegex("the [ij] loop .line 1[03].")));
  EXPECT_THAT(region.code, HasSubstr("__global__"));
  EXPECT_GT(region.history.size(), 2);
  EXPECT_GT(report().spent_before.kernels, report().spent_after.kernels);
  EXPECT_FALSE(report().samples.after.empty());

  const Words bench = {"bench", "--config", "test.toml", "--runs", "2"};
  const Outcome steady = acctune(bench);
  EXPECT_TRUE(succeeded(steady));
  EXPECT_THAT(steady.output, AllOf(HasSubstr("36x36"), HasSubstr("No regression")));
}

TEST_F(Project, BenchFailsOnEachKindOfRegression) {
  ASSERT_TRUE(succeeded(tune()));
  const auto bench_with = [&](const std::string& old_text, const std::string& new_text) {
    std::string source(kRowSums);
    write("b.c", source.replace(source.find(old_text), old_text.size(), new_text));
    return acctune({"bench", "--runs", "2", "-include", "unistd.h", "b.c"});
  };
  EXPECT_TRUE(fails_with(acctune({"bench", "--runs", "2", "--at-least", "1e5", "a.c"}), 1, "the speed-up is below"));
  EXPECT_TRUE(fails_with(bench_with("sum += a", "sum += 2 * a"), 1, "no record for any"));
  EXPECT_TRUE(fails_with(bench_with("sums[0],", "sums[0] + !*getenv(\"ACCTUNE_DB\"),"), 1, "on standard output"));
  EXPECT_TRUE(fails_with(
      bench_with("  printf", "if (*getenv(\"ACCTUNE_DB\")) usleep(700000);\n#pragma acc enter data copyin(n)\nprintf"),
      1, "the speed-up is below 0.97x"));
  EXPECT_TRUE(fails_with(acctune({"bench", "--db", "absent.db", "a.c"}), 1, "absent.db"));
}

TEST_F(Project, CompileCommandsGiveEachFileItsOwnFlags) {
  std::string source(kRowSums);
  write("the lib/rows.c", "#include \"own.h\"\n" + source.replace(source.find("main"), 4, "ROWS"));
  write("the lib/include/own.h", "#define ROWS NAME\n");
  write("main.cpp",
        "#include <string>\nextern \"C\" int rows(int, char**);\n"
        "int main(int n, char** words) { return std::string(NAME) == \"a b\" ? rows(n, words) : 1; }\n");
  write("other.c", "int main(void) { return 1; }\n");
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(rows C CXX)
add_library(rows "the lib/rows.c")
target_include_directories(rows PRIVATE "the lib/include")
target_compile_definitions(rows PRIVATE NAME=rows)
add_executable(main main.cpp)
target_compile_definitions(main PRIVATE "NAME=\"a b\"")
add_executable(other other.c)
)");
  EXPECT_TRUE(fails_with(tune({"-p", "out"}), 1, "CMAKE_EXPORT_COMPILE_COMMANDS"));
  ASSERT_TRUE(succeeded(run({"cmake", "-GNinja", "-Bout", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"})));
  EXPECT_TRUE(fails_with(tune({"-p", "out", "a.c"}), 1, "no command for a.c"));
  EXPECT_TRUE(fails_with(tune({"-p", "out"}), 1, "name the sources or folders of one"));

  ASSERT_TRUE(
      succeeded(tune({"-p", "out", "main.cpp", "the lib/", "--check-with", "gcc -fopenacc -foffload=disable"})));
  EXPECT_TRUE(report().verified);
  EXPECT_THAT(report().patch, HasSubstr("+++ \"b/the lib/rows.c\""));
  EXPECT_THAT(report().other_builds, testing::ElementsAre(Field(&report::OtherBuild::verdict, HasSubstr("agrees")),
                                                          Field(&report::OtherBuild::verdict, "kept")));
}

TEST_F(Project, ASourceMayBeCompiledSeveralTimes) {
  std::string source(kRowSums);
  write("rows.c", source.replace(source.find("main"), 4, "NAME"));
  write("main.c", "int one(), two();\nint main(int n, char** words) { return one(n, words) + two(n, words); }\n");
  write("compile_commands.json", R"([
    {"directory": ".", "file": "rows.c", "command": "cc -DNAME=one -c rows.c"},
    {"directory": ".", "file": "rows.c", "command": "cc -DNAME=one -fPIC -c rows.c"},
    {"directory": ".", "file": "rows.c", "command": "cc -DNAME=two -c rows.c"},
    {"directory": ".", "file": "main.c", "command": "cc -c main.c"}])");
  EXPECT_TRUE(fails_with(tune({"-p", ".", "rows.c"}), 1, "rows.c more than once"));
  ASSERT_TRUE(succeeded(tune({"-p", "."})));
  EXPECT_TRUE(report().verified);
  EXPECT_THAT(report().patch, HasSubstr("+++ b/rows.c"));
}

TEST_F(Project, TunedCopiesFindTheHeadersOfTheirOriginals) {
  std::string source(kRowSums);
  write("kernels/rows.h", "#pragma once\n" + source.replace(source.find("main"), 4, "rows"));
  write("include/deep/all.h", "#include \"../../kernels/rows.h\"\n");
  std::filesystem::create_symlink(path("kernels/rows.h"), path("include/linked.h"));
  write("a/time.h", "#error This is not the system's.\n");
  write("a/config.h", "#define A 0\n");
  write("b/config.h", "#define B 0\n");
  write("a/main.c",
        "#include <time.h>\n#include <deep/all.h>\n#include <linked.h>\n#include \"config.h\"\n"
        "int b(void);\nint main(int n, char** words) { return rows(n, words) + A + b(); }\n");
  write("b/b.c", "#include \"config.h\"\nint b(void) { return B; }\n");
  write("more", "b/b.c -I include");
  const std::string before = read("kernels/rows.h");
  ASSERT_TRUE(succeeded(tune({"a/main.c", "@more", "--check-with", "gcc -fopenacc -foffload=disable"})));
  EXPECT_THAT(report().patch, HasSubstr("+++ b/kernels/rows.h"));
  EXPECT_EQ(report().other_builds.back().verdict, "kept");
  EXPECT_EQ(read("kernels/rows.h"), before);
}

TEST_F(Project, ResultsThatWouldReplaceASourceAreRefusedAtOnce) {
  write("out/tuned/a.c", kRowSums);
  write("out/candidates/1/a.c", kRowSums);
  EXPECT_TRUE(fails_with(tune({"out/tuned/a.c", "--out", "out"}), 1, "would overwrite the source"));
  EXPECT_TRUE(fails_with(tune({"out/candidates/1/a.c", "--out", "out"}), 1, "among the candidates"));
  EXPECT_FALSE(has("acctune.db"));

  ASSERT_TRUE(succeeded(acctune({"cc", "out/tuned/a.c", "-o", "program"})));
  EXPECT_TRUE(fails_with(tune({"--exe", "program", "--out", "out"}), 1, "would overwrite the source"));
  EXPECT_THAT(database().keys(), testing::IsEmpty());
}

TEST_F(Project, FindPackageOffloadsFortran) {
  if (!has_fortran()) GTEST_SKIP() << "built without Fortran";
  write("main.F90",
        "use openacc\ninteger :: a(64), i\n#ifdef _OPENACC\n!$acc parallel loop\n#endif\n"
        "do i = 1, 64\n  a(i) = i\nend do\nprint *, sum(a)\nend\n");
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(sums Fortran)
find_package(acctune REQUIRED)
add_executable(main)
if(OTHER)
  set(CMAKE_Fortran_COMPILER_ID NVHPC)
endif()
acctune_offload(main)
target_sources(main PRIVATE main.F90)
)");
  const Environment variables = {{"FC", "gfortran"},
                                 {"CMAKE_PREFIX_PATH", std::filesystem::path(ACCTUNE_PROGRAM).parent_path() / ".."}};
  EXPECT_TRUE(fails_with(run({"cmake", "-GNinja", "-Bout", "-DOTHER=ON"}, variables), 1, "FC=acctune-fc"));
  ASSERT_TRUE(succeeded(run({"cmake", "-GNinja", "-Bout", "-DOTHER=OFF"}, variables)));
  ASSERT_TRUE(succeeded(run({"ninja", "-Cout"})));
  configure(2);
  ASSERT_TRUE(succeeded(tune({"--exe", "out/main"})));
  EXPECT_TRUE(has("acctune-out/tuned/main.F90"));
  EXPECT_FALSE(has("acctune-out/tuned/main.F90-pp.f90"));
}

TEST_F(Project, CompileCommandsMayHoldRelativePaths) {
  write("src/a.c", "#include \"own.h\"\n");
  write("include/own.h", "#error The header was found.\n");
  write("compile_commands.json", R"([{"directory": "src", "file": "a.c",
    "arguments": ["ccache", "nvc", "-acc", "-tp", "zen2", "-I", "../include", "-MD", "-MF", "deps/a.d", "-c", "a.c"]}])");
  EXPECT_TRUE(fails_with(tune({"-p", "."}), 1, "The header was found"));
  write("compile_commands.json", "{}");
  EXPECT_TRUE(fails_with(tune({"-p", "."}), 1, "not a list of compile commands"));
}

TEST_F(Project, WhatAnotherCompilerGetsWrongLeavesThePatchAndNotTheDatabase) {
  ASSERT_TRUE(succeeded(tune({"a.c", "--check-with", faulty_compiler("-Ddouble=int")})));
  const report::Report found = report();
  EXPECT_THAT(found.other_builds.back().verdict, HasSubstr("dropped, wrong: on standard output"));
  EXPECT_EQ(found.patch, "");
  EXPECT_EQ(found.program.directives, found.program.before);
  EXPECT_LT(found.regions.at(0).after, found.regions.at(0).before);
}

TEST_F(Project, WhatAnotherCompilerMakesSlowerLeavesThePatch) {
  write("slow.h", "#include <unistd.h>\n__attribute__((constructor)) static void dawdle(void) { sleep(2); }\n");
  write("test.toml", "check = {runs = 1, allowed_slowdown = 5}\nsearch = {pool = 200, finalists = 1, trials = 8}");
  ASSERT_TRUE(succeeded(tune({"a.c", "--check-with", faulty_compiler("-includeslow.h")})));
  EXPECT_THAT(report().other_builds.back().verdict, HasSubstr("dropped, slower than"));
  EXPECT_EQ(report().patch, "");
}

TEST_F(Project, AnotherCompilerGetsFortranInTheOrderOfItsModules) {
  if (!std::filesystem::exists(std::filesystem::path(ACCTUNE_PROGRAM).parent_path() / "../lib/acctune/acctune-fortran"))
    GTEST_SKIP() << "built without Fortran";
  write("main.f90",
        "use sizes\ninteger :: a(n), i\n!$acc parallel loop\ndo i = 1, n\n  a(i) = i\nend do\nprint *, sum(a)\nend\n");
  write("sizes.f90", "module sizes\ninteger, parameter :: n = 64\nend module\n");
  configure(2);
  ASSERT_TRUE(succeeded(tune({"main.f90", "sizes.f90", "--check-with", "gfortran -fopenacc -foffload=disable"})));
  EXPECT_THAT(report().other_builds.at(0).verdict, HasSubstr("agrees"));
  EXPECT_FALSE(has("sizes.mod"));
}

TEST_F(Project, AWrongCompilerCommandFailsBeforeAnySearch) {
  EXPECT_TRUE(fails_with(tune({"a.c", "--check-with", "gcc -fopenacx $(touch ran)"}), 1, "-fopenacx"));
  EXPECT_TRUE(fails_with(tune({"a.c", "--check-with", "gcc '-Dmain(...)=main() { return 3; } int other(__VA_ARGS__)'"}),
                         1, "the original, built with gcc, ended with exit status 3"));
  EXPECT_TRUE(fails_with(tune({"--exe", "a.c", "--check-with", "gcc"}), 2, "needs its sources"));
  EXPECT_FALSE(has("ran"));
  EXPECT_THAT(database().keys(), testing::IsEmpty());
}

}  // namespace
}  // namespace acctune::test
