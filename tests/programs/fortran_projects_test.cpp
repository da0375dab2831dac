// Fortran as projects have it: several files, libraries' modules, build systems, and files as people save them.
#include <gmock/gmock.h>

#include "programs/devices.h"

namespace acctune::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class FortranProject : public testing::Test, protected Workspace {
 protected:
  void SetUp() override {
    if (!has_fortran()) GTEST_SKIP() << "the Fortran front end is switched off";
    write("src/kinds.f90", "module kinds\n  integer, parameter :: wp = kind(1d0), factor = 3\nend module\n");
    write("src/physics.F90", R"(module physics
  use kinds
  implicit none
#include "size.h"
contains
  subroutine fill(a)
    real(wp) :: a(:)
    integer :: i
    !$acc parallel loop copyout(a)
    do i = 1, size(a)
      a(i) = factor*i
    end do
  end subroutine
end module
)");
    write("src/size.h", "  #ifndef N\n    #define N 10\n  #endif\n  integer, parameter :: n = N\n");
    write("src/main.f90", R"(program main
  use physics
  use openacc
  include 'total.inc'
  real(wp) :: a(n)
  call fill(a)
  print '(f0.1, 1x, l1)', total(a, n), acc_is_present(a)
end program
)");
    write("src/total.inc",
          "interface\n  real(8) function total(a, n) bind(c)\n    real(8) :: a(*)\n    integer, value :: n\n  end "
          "function\nend interface\n");
    write("src/total.c",
          "double total(const double* a, int n) {\n  double sum = 0;\n#pragma acc parallel loop reduction(+:sum) "
          "copyin(a[0:n])\n"
          "  for (int i = 0; i < n; i++) sum += a[i];\n  return sum;\n}\n");
  }

  static std::string driver(const std::string& name) { return fs::path(ACCTUNE_PROGRAM).replace_filename(name); }
};

TEST_F(FortranProject, OneCommandTakesFilesInAnyOrderAndC) {
  ASSERT_TRUE(succeeded(acctune({"fc", "-acc", "-std=f2008", "-DN=4", "src/main.f90", "src/total.c", "src/physics.F90",
                                 "src/kinds.f90", "-o", "program"})));
  EXPECT_TRUE(prints(*this, "program", {}, "30.0 F"));
}

TEST_F(FortranProject, BuildsFileByFileWithRulesForMake) {
  fs::create_directory(path("mod"));
  for (const char* file : {"kinds.f90", "physics.F90", "main.f90", "total.c"}) {
    ASSERT_TRUE(succeeded(run({driver("acctune-fc"), "-c", "-MMD", "-module", "mod", std::string("src/") + file})));
  }
  EXPECT_EQ(read("physics.d"), "physics.o mod/physics.mod: src/physics.F90 src/size.h mod/kinds.mod\n");
  EXPECT_EQ(read("main.d"), "main.o: src/main.f90 src/total.inc mod/physics.mod\n");
  ASSERT_TRUE(succeeded(run({"ar", "rcs", "libparts.a", "kinds.o", "physics.o", "total.o"})));
  ASSERT_TRUE(succeeded(run({driver("acctune-fc"), "main.o", "-L.", "-lparts", "-o", "program"})));
  EXPECT_TRUE(prints(*this, "program", {}, "165.0 F"));
}

TEST_F(FortranProject, BuildsUnderCMakeWithNinja) {
  write("CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(model C Fortran)\nadd_library(parts src/kinds.f90 "
        "src/physics.F90 src/total.c)\n"
        "add_executable(program src/main.f90)\ntarget_link_libraries(program parts)\n");
  ASSERT_TRUE(succeeded(
      run({"cmake", "-G", "Ninja", "-B", "build"}, {{"FC", driver("acctune-fc")}, {"CC", driver("acctune-cc")}})));
  ASSERT_TRUE(succeeded(run({"cmake", "--build", "build"})));
  EXPECT_TRUE(prints(*this, "build/program", {}, "165.0 F"));
}

TEST_F(FortranProject, RegionsSeeTheConstantsOfAModuleThatGfortranCompiled) {
  const Words build = {"fc", "src/physics.F90", "src/main.f90", "src/total.c", "kinds.o", "-o", "program"};
  ASSERT_TRUE(succeeded(acctune({"fc", "-c", "src/kinds.f90"})));
  write("src/kinds.f90", "module kinds\n  integer, parameter :: wp = kind(1d0), factor = 5\nend module\n");
  ASSERT_TRUE(succeeded(run({"gfortran", "-c", "src/kinds.f90"})));
  ASSERT_TRUE(succeeded(acctune(build)));
  EXPECT_TRUE(prints(*this, "program", {}, "275.0 F"));
}

TEST_F(FortranProject, BuildsBehindTheMpiWrapper) {
  write("ranks.f90", R"(program ranks
  use mpi_f08
  implicit none
  type(MPI_Status) :: status
  integer(MPI_ADDRESS_KIND) :: cells(MPI_STATUS_SIZE)
  integer :: i
  !$acc parallel loop copyout(cells)
  do i = 1, size(cells)
    cells(i) = MPI_VERSION
  end do
  status%MPI_TAG = 1
  print '(l1)', all(cells == MPI_VERSION) .and. MPI_COMM_WORLD /= MPI_COMM_NULL
end program
)");
  ASSERT_TRUE(succeeded(run({"mpif90", "ranks.f90", "-o", "program"}, {{"OMPI_FC", driver("acctune-fc")}})));
  EXPECT_TRUE(prints(*this, "program", {}, "T"));
  EXPECT_THAT(acctune({"explain", "ranks.f90"}, {{"ACCTUNE_FC", "mpif90"}}).output, HasSubstr("ranks.f90:8"));
}

TEST_F(FortranProject, SaysWhatIsMissingOrWrong) {
  write("one.f90", "module one\n  use two\nend module\n");
  write("two.f90", "module two\n  use one\nend module\n");
  write("host.f90", "program p\n  implicit none\n  x = 1\nend program\n");
  write("narrow.f90", "real a(9)\n!$acc kernels\na = 1\n!$acc end kernels\nend\n");
  const std::vector<std::pair<Words, std::string>> failures = {
      {{"fc", "src/main.f90"}, "add src/physics.F90 to the command"},
      {{"fc", "one.f90", "two.f90"},
       "two.f90:2:3: error: the file that defines the module 'one' needs this file first"},
      {{"fc", "host.f90"}, "host.f90:3:"},
      {{"fc", "-freal-4-real-8", "narrow.f90"},
       "narrow.f90:2:1: error: directives cannot be compiled with -freal-4-real-8"},
      {{"fc", "-c", "-Jabsent", "src/kinds.f90"}, "there is no folder absent"},
  };
  for (const auto& [words, cause] : failures) {
    const Outcome outcome = acctune(words);
    EXPECT_EQ(outcome.exit_status, 1) << cause;
    EXPECT_THAT(outcome.errors, AllOf(HasSubstr(cause), Not(HasSubstr("internal error"))));
  }
}

TEST_F(FortranProject, TuningNeitherLeavesNorReadsModuleFiles) {
  write("old.f90", "module kinds\n  integer, parameter :: wp = 4\nend module\n");
  ASSERT_TRUE(succeeded(acctune({"fc", "-c", "old.f90"})));
  const std::string stale = read("kinds.mod");
  ASSERT_TRUE(succeeded(
      acctune({"tune", "--budget", "5s", "src/main.f90", "src/physics.F90", "src/kinds.f90", "src/total.c"})));
  EXPECT_THAT(read("acctune-out/report.json"), HasSubstr("physics.F90"));
  EXPECT_EQ(read("kinds.mod"), stale);
  EXPECT_FALSE(has("physics.mod"));
}

TEST_F(FortranProject, HasTheWholeLibraryAsAModuleAndAsAnIncludeFile) {
  const std::string text = read_file(in_repository("tests/programs/fortran/library_routines.f90"));
  std::string with_include = text;
  with_include.erase(with_include.find("  use openacc\n"), std::string_view("  use openacc\n").size());
  with_include.insert(with_include.find("  real(8), target"), "  include 'openacc_lib.h'\n");
  for (const std::string& source : {text, with_include}) {
    write("api.f90", source);
    ASSERT_TRUE(succeeded(acctune({"fc", "-O2", "api.f90", "-o", "program"})));
    EXPECT_EQ(run({"./program"}).output, "version 202211\n");
  }
}

TEST_F(FortranProject, AttachingAPointerSendsItsBounds) {
  ASSERT_TRUE(succeeded(build(*this, in_repository("tests/programs/fortran/attach_routines.f90"), "program")));
  EXPECT_TRUE(prints(*this, "program", {}, "3 7 25\n-2 0 6\n"));
}

/// Its inner loop strides, so tuning has something to change.
TEST_F(FortranProject, AFixedFormFileFromWindowsIsTunedInItsOwnStyle) {
  const std::string original =
      "\xEF\xBB\xBF      PROGRAM MAIN\r\nC     caf\xE9\r\n\tREAL FROM(700,700), TO(700,700)\r\n      FROM = 21\r\n"
      "C$ACC DATA COPYIN(FROM) COPYOUT(TO)\r\n      DO 20 K = 1, 10\r\nC$ACC PARALLEL LOOP GANG\r\n"
      "C$ACC+ NUM_GANGS(1) ! one is enough?\r\n      DO 10 I = 1, 700\r\n      DO 10 J = 1, 700\r\n"
      "   10 TO(I,J) = 2 *\r\n     $  FROM(I,J)\r\n   20 CONTINUE\r\nC$ACC END DATA\r\n      PRINT '(F4.1)', "
      "TO(3,5)\r\n      END";
  write("my dir/a b.for", original);
  ASSERT_TRUE(succeeded(acctune({"tune", "--budget", "5s", "my dir/a b.for"})));
  ASSERT_TRUE(succeeded(run({"patch", "-p1", "--binary", "-i", "acctune-out/tuned.patch"})));
  const std::string tuned = read("my dir/a b.for");
  EXPECT_EQ(tuned, read("acctune-out/tuned/a b.for"));
  EXPECT_THAT(tuned, AllOf(HasSubstr("! one is enough?\r\n"), Not(HasSubstr("gang")), Not(HasSubstr("vector"))));
  EXPECT_EQ(std::ranges::count(tuned, '\r'), std::ranges::count(tuned, '\n'));
  EXPECT_TRUE(succeeded(run({"gfortran", "-fopenacc", "-fsyntax-only", "my dir/a b.for"})));
  ASSERT_TRUE(succeeded(build(*this, "my dir/a b.for", "program")));
  EXPECT_TRUE(prints(*this, "program", {}, "42.0"));
}

}  // namespace
}  // namespace acctune::test
