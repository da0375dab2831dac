// Fortran programs, built by acctune and run.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "common/workspace.h"

namespace acctune::test {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Fortran : public ::testing::Test, protected Workspace {
 protected:
  void SetUp() override {
    if (!has_fortran()) GTEST_SKIP() << "the Fortran front end is switched off";
  }

  std::string output_on(const std::string& device) const {
    const Outcome outcome = run({"./program"}, {{"ACC_DEVICE_TYPE", device}});
    EXPECT_TRUE(succeeded(outcome)) << device;
    EXPECT_EQ(outcome.errors, "") << device;
    return outcome.output;
  }

  /// Builds ./program from main.f90, with no word from a strict compiler, and runs it on the stand-in.
  std::string output_of(const std::string& source, const Words& more = {}) const {
    write("main.f90", source);
    Words words = {"fc",  "-std=f2018", "-Wall", "-Wextra", "-fcheck=bounds,pointer",
                   "-O2", "main.f90",   "-o",    "program"};
    words.insert(words.end(), more.begin(), more.end());
    const Outcome outcome = acctune(words);
    EXPECT_TRUE(succeeded(outcome));
    EXPECT_EQ(outcome.errors, "");
    return output_on("nvidia");
  }

  std::string error_of(const std::string& source) const {
    write("main.f90", source);
    const Outcome outcome = acctune({"fc", "-c", "main.f90"});
    EXPECT_EQ(outcome.exit_status, 1) << source;
    return outcome.errors.substr(0, outcome.errors.find('\n'));
  }
};

class FortranSample : public Fortran, public ::testing::WithParamInterface<std::string> {};

TEST_P(FortranSample, PrintsWhatItDoesWithoutOpenAcc) {
  const std::string source = in_repository("tests/frontend/fortran_programs") / GetParam();
  ASSERT_TRUE(succeeded(run({"gfortran", "-w", "-ffree-line-length-none", source, "-o", "serial"})));
  ASSERT_TRUE(succeeded(acctune({"fc", "-w", "-ffree-line-length-none", source, "-o", "program"})));
  const std::string expected = run({"./serial"}).output;
  ASSERT_NE(expected, "");
  EXPECT_EQ(output_on("multicore"), expected);
  EXPECT_EQ(output_on("nvidia"), expected);  // The stand-in, which catches any use of a host address.
  EXPECT_EQ(output_on("host"), expected);
}

INSTANTIATE_TEST_SUITE_P(Frontend, FortranSample,
                         ::testing::Values("expressions.f90", "arrays.f90", "procedures.f90", "control.f90",
                                           "old_style.f", "aliases.f90"),
                         [](const auto& sample) { return sample.param.substr(0, sample.param.find('.')); });

// gfortran gets this one wrong, so it cannot be the reference.
TEST_F(Fortran, AForallFindsEachSectionBeforeItAssignsToIt) {
  EXPECT_EQ(output_of(R"(integer :: a(0:3, 2), j
a = 0
a(0, :) = [1, 2]
!$acc kernels
forall (j = 1:2) a(0:a(0, j), j) = 3
!$acc end kernels
print '(8i1)', a
end
)",
                      {"-w"}),
            "33003330\n");
}

TEST_F(Fortran, AForallMayNotChangeTheBoundsOfItsLaterStatements) {
  EXPECT_THAT(error_of(R"(integer :: n(4), m(4)
!$acc kernels
forall (i = 1:n(1))
  n(i) = 1
  m(i) = 2
end forall
!$acc end kernels
end
)"),
              HasSubstr("assigns to what its bounds read"));
}

TEST_F(Fortran, DataRegionsEndOnEveryWayOut) {
  EXPECT_EQ(output_of(R"(module m
  integer :: cell(1) = 0
contains
  subroutine leave(way)
    integer, intent(in) :: way
    !$acc declare copy(cell)
    !$acc serial
    cell = cell + 1
    !$acc end serial
    if (way == 1 .and. ')' /= '(') return
    if (way == 2) go to 9
    cell = -1
9 end subroutine
end module
program main
  use m
  use openacc
  integer :: i
  do i = 1, 3
    call leave(i)
  end do
  outer: do
    !$acc data copy(cell)
    !$acc serial
    cell = cell + 10
    !$acc end serial
    if (i > 0) exit outer
    !$acc end data
  end do outer
  print '(i0, l2)', cell, acc_is_present(cell)
end program
)"),
            "13 F\n");
}

TEST_F(Fortran, AProcedureWithADeclareDirectiveMayBeginWithALabelOrALoop) {
  EXPECT_EQ(output_of(R"(use openacc
integer :: cell(2) = 0
call again(cell)
call fill(cell)
print '(2i2, l2)', cell, acc_is_present(cell)
contains
subroutine again(a)
  integer :: a(2)
  !$acc declare copyin(a)
1 a(1) = a(1) + 1
  if (a(1) < 3) go to 1
end subroutine
subroutine fill(a)
  integer :: a(2), b(2)
  !$acc declare create(b)
  b = 4
  !$acc serial
  b(2) = 5
  a(2) = b(2)
  !$acc end serial
end subroutine
end
)",
                      {"-w"}),
            " 3 5 F\n");
}

TEST_F(Fortran, ImplicitlyDeclaredVariablesOutliveTheConstructThatFirstNamesThem) {
  EXPECT_EQ(output_of(R"(!$acc data copy(total)
total = 6
data given /3./
!$acc update device(total)
!$acc kernels if(.false.)
number = 7
!$acc end kernels
!$acc end data
print '(2f4.1, i2)', total, given, number
end
)",
                      {"-w"}),
            " 6.0 3.0 7\n");
}

TEST_F(Fortran, ARegionOnTheHostKeepsItsPrivateDataToItself) {
  EXPECT_EQ(output_of(R"(program main
  use openacc
  integer :: scalar, array(2), seen(2)
  scalar = 1
  array = [2, 3]
  !$acc serial if(command_argument_count() > 5) firstprivate(scalar, array) copyout(seen)
  scalar = scalar + array(2)
  array(2) = 4
  seen = [scalar + array(2), merge(1, 0, acc_on_device(acc_device_host))]
  !$acc end serial
  print '(4i2)', scalar, array(2), seen
end program
)"),
            " 1 3 8 1\n");
}

TEST_F(Fortran, DeclaredAllocatablesAreOnTheDeviceWhileTheyAreAllocated) {
  write("store.f90", R"(module store
  real, allocatable :: table(:)
  !$acc declare create(table)
contains
  real function last()
    !$acc routine seq
    last = table(ubound(table, 1))
  end function
end module
)");
  write("grow.f90", R"(subroutine grow()  ! This file has no directive.
  use store, only: mine => table
  if (.not. allocated(mine)) allocate (mine(-1:0), source=1.0)
  mine = [mine, 7.0]
end subroutine
)");
  EXPECT_EQ(output_of(R"(program main
  use store
  use openacc
  real :: seen
  real, allocatable :: moved(:)
  external grow
  call grow()
  !$acc update device(table)
  !$acc serial copyout(seen)
  seen = last() + size(table)
  !$acc end serial
  call move_alloc(table, moved)
  print '(f4.1, l2)', seen, acc_is_present(moved)
end program
)",
                      {"grow.f90", "store.f90", "-w"}),
            "10.0 F\n");
}

TEST_F(Fortran, AutomaticArraysTakeTheirSizeFromAModuleAndSubmodulesHaveRegions) {
  write("physics.f90", R"(module physics
  integer, private :: levels
  !$acc declare create(levels)
  interface
    module subroutine mirror(a)
      integer :: a(3, 3)
    end subroutine
  end interface
contains
  subroutine set_levels()
    levels = 4
    !$acc update device(levels)
  end subroutine
  integer function column(k)
    !$acc routine seq
    integer :: k, work(0:levels)
    work = k
    column = sum(work)
  end function
end module
)");
  write("mirror.f90", R"(submodule (physics) mirroring
contains
  module procedure mirror
    !$acc parallel loop
    do j = 1, 3
      a(1:j, j) = a(j:1:-1, j)
    end do
  end procedure
end submodule
)");
  EXPECT_EQ(output_of(R"(use physics
integer :: a(3, 3)
call set_levels()
!$acc parallel loop
do i = 1, 3
  a(i, :) = column(i)
end do
call mirror(a)
print '(9i3)', a
end
)",
                      {"physics.f90", "mirror.f90", "-w"}),
            "  5 10 15 10  5 15 15 10  5\n");
}

TEST_F(Fortran, ALocalVariableTakesItsDeviceCopyWithIt) {
  EXPECT_EQ(output_of(R"(program main
  print '(2i2)', leaky(1), leaky(2)
contains
  integer function leaky(given)
    integer, intent(in) :: given
    integer :: local(2)
    local = given
    !$acc enter data copyin(local)
    !$acc update self(local)
    leaky = local(1)
  end function
end program
)"),
            " 1 2\n");
}

TEST_F(Fortran, HostDataGivesTheDevicesAddressesWithTheSameBounds) {
  EXPECT_EQ(output_of(R"(program main
  use iso_c_binding
  use openacc
  type pair
    integer :: first, second
  end type
  type holder
    integer, allocatable :: part(:)
  end type
  type(pair), target :: record
  type(holder) :: owner
  integer, allocatable, target :: array(:, :)
  integer, target :: missing(2)
  type(c_ptr) :: seen(3)
  allocate (array(0:1, 3:4), owner%part(2), source=0)
  !$acc data copy(array, record, owner%part)
  !$acc host_data use_device(array, record, missing, owner%part) if_present
  seen = [c_loc(array(0, 3)), c_loc(record), c_loc(missing)]
  call set(array(:, 4))
  call set(Owner % part)
  !$acc serial
  array(0, 3) = 6
  !$acc end serial
  !$acc end host_data
  print '(3l2)', c_associated(seen(1), acc_deviceptr(array)), c_associated(seen(2), c_loc(record)), &
    c_associated(seen(3), c_loc(missing))
  !$acc end data
  print '(6i2)', array, owner%part
contains
  subroutine set(column)
    integer :: column(2)
    !$acc kernels deviceptr(column)
    column = 5
    !$acc end kernels
  end subroutine
end program
)",
                      {"-w"}),
            " T F T\n 6 0 5 5 5 5\n");
}

TEST_F(Fortran, TheProgramMayHaveItsOwnLocAndAbsentArguments) {
  EXPECT_EQ(output_of(R"(program main
  integer :: a(0:2)
  call fill(a)
  call fill(a(1:0))
  call fill(a(::2), 4)
  print '(3i2)', a
contains
  subroutine fill(loc, extra)
    integer, intent(inout) :: loc(:)
    integer, intent(in), optional :: extra
    integer :: ubound, i
    ubound = size(loc)
    !$acc parallel loop copy(loc(:ubound), extra)
    do i = 1, ubound
      loc(i) = i
      if (present(extra)) loc(i) = loc(i) + extra
    end do
  end subroutine
end program
)"),
            " 5 2 6\n");
}

TEST_F(Fortran, FlagsChangeDefaultKindsAndOpenMpStillRuns) {
  EXPECT_EQ(output_of(R"(program main
  real :: totals(2), total
  integer :: thread, i
  !$omp parallel do num_threads(2) default(none) shared(totals) private(total, i)
  do thread = 1, 2
    total = 0
    !$omp simd reduction(+:total)
    !$acc parallel loop reduction(+:total)
    do i = 1, 4
      total = total + 0.1*(i + thread)
    end do
    totals(thread) = total
  end do
  print '(2f15.12)', totals
end program
)",
                      {"-fopenmp", "-fdefault-real-8", "-fdefault-integer-8", "-w"}),
            " 1.400000000000 1.800000000000\n");
}

TEST_F(Fortran, ARegionPrintsAndStops) {
  write("main.f90",
        "i = 3\n!$acc serial\nprint *, '100%', i, 0.5, i > 2\n!$acc end serial\n"
        "!$acc serial\nif (i > 2) error stop 'too many'\n!$acc end serial\nend\n");
  ASSERT_TRUE(succeeded(acctune({"fc", "main.f90", "-o", "program"})));
  const Outcome outcome = run({"./program"});
  EXPECT_FALSE(outcome.succeeded());
  EXPECT_EQ(outcome.output, " 100% 3 0.5 T\n");
  EXPECT_THAT(outcome.errors, AllOf(HasSubstr("main.f90:6"), HasSubstr("too many")));
}

TEST_F(Fortran, AnAssignmentThatWouldAllocateIsAnError) {
  write("main.f90",
        "real :: a(3) = 1\nreal, allocatable :: b(:)\nallocate (b(2))\n!$acc kernels\nb = a\n!$acc end kernels\nend\n");
  ASSERT_TRUE(succeeded(acctune({"fc", "main.f90", "-o", "program"})));
  EXPECT_THAT(run({"./program"}).errors, AllOf(HasSubstr("main.f90:4"), HasSubstr("line 5 would allocate 'b'")));
  EXPECT_TRUE(succeeded(run({"./program"}, {{"ACC_DEVICE_TYPE", "host"}})));
}

TEST_F(Fortran, WhatADeviceCannotDoIsNamedWithItsLine) {
  const std::map<std::string, std::string> refusals = {{"read *, x", "the 'read' statement"},
                                                       {"if (x > 0) allocate (b(2))", "the 'allocate' statement"},
                                                       {"write (6, '(f5.1)') x", "this 'write' statement"},
                                                       {"call random_number(x)", "'random_number'"},
                                                       {"a = pack(a, a > 0)", "'pack'"},
                                                       {"q = q + 1", "real(16)"},
                                                       {"call elsewhere(x)", "no routine directive"},
                                                       {"return", "'return' cannot leave"},
                                                       {"go to 9", "'go to' cannot leave"},
                                                       {"x = a(1, 2)", "rank"},
                                                       {"!$acc update self(x)", "inside a compute construct"},
                                                       {"!$acc loop", "followed by a 'do' loop"},
                                                       {"!$acc cache(undeclared)", "'undeclared' is not declared"},
                                                       {"!$acc atomic", "followed by an assignment"}};
  for (const auto& [statement, words] : refusals) {
    EXPECT_THAT(
        error_of("subroutine s(a, x, q)\nreal, allocatable :: b(:)\nreal :: a(2)\nreal(16) :: q\n!$acc serial\n" +
                 statement + "\n!$acc end serial\n9 end\n"),
        AllOf(HasSubstr("main.f90:6:"), HasSubstr(words)));
  }
  EXPECT_THAT(error_of("!$acc data copy(x)\nx = 1\nend\n"),
              AllOf(HasSubstr("main.f90:1:"), HasSubstr("no 'end data'")));
  EXPECT_THAT(error_of("!$acc serial default(none)\nx = 1\n!$acc end serial\nend\n"),
              AllOf(HasSubstr("main.f90:2:"), HasSubstr("default(none)")));
  EXPECT_THAT(error_of("!$acc wait\nx = = 1\nend\n"), HasSubstr("main.f90:2:"));
}

TEST_F(Fortran, FlangsObjectionsToHostCodeDoNotCount) {
  // Only gfortran has `mclock`.
  write("old.f90",
        "module old\nimplicit none\ninteger :: n = 2\ncontains\nsubroutine s()\nprint *, mclock()\nend subroutine\nend "
        "module\n");
  EXPECT_EQ(output_of("use old\ninteger :: k\n!$acc serial copyout(k)\nk = n\n!$acc end serial\nprint '(i0)', k\nend\n",
                      {"old.f90", "-w"}),
            "2\n");
}

TEST_F(Fortran, AProgramMayRepeatADeclarationOfTheOpenAccModule) {
  EXPECT_EQ(output_of("use openacc\ninteger :: acc_get_default_async\ncall acc_set_default_async(3)\n"
                      "print '(i0)', acc_get_default_async()\nend\n",
                      {"-w"}),
            "3\n");
}

TEST_F(Fortran, ACrashOfFlangIsAnErrorWithAPlace) {
  constexpr size_t kDepth = 200'000;  // Its parser recurses, and so runs out of stack.
  const std::string nested = std::string(kDepth, '(') + "1" + std::string(kDepth, ')');
  EXPECT_THAT(error_of("!$acc wait\nx = " + nested + "\nend\n"), AllOf(HasSubstr("main.f90:2:"), HasSubstr("crashed")));
}

TEST_F(Fortran, InputPastTheStatedLimitsIsRefused) {
  const auto repeated = [](std::string_view text, int count) {
    return fmt::to_string(fmt::join(std::vector(count, text), ""));
  };
  EXPECT_THAT(error_of("!$acc wait\n" + repeated("do while (x > 0)\n", 33) + repeated("end do\n", 33) + "end\n"),
              AllOf(HasSubstr("main.f90:34:"), HasSubstr("more than 32 loops are nested")));
  EXPECT_THAT(error_of(repeated("!$acc serial\n!$acc end serial\n", 5001) + "end\n"),
              AllOf(HasSubstr("main.f90:10001:"), HasSubstr("more than 5000 compute regions")));
  for (const std::string_view term : {" + x * f(x, -1e-3)", " * x", " .AND. x + 1 > 0"})
    EXPECT_THAT(error_of("!$acc wait\nx = x" + repeated(term, 20'000) + "\nend\n"),
                AllOf(HasSubstr("main.f90:2:"), HasSubstr("nested more than 1000 deep")));
  for (const auto& [opening, closing] : {std::pair("IF (x > 0) THEN\n", "END IF\n"), {"do i = 1, 2\n", "enddo\n"}})
    EXPECT_THAT(error_of("!$acc wait\n" + repeated(opening, 9000) + repeated(closing, 9000) + "end\n"),
                AllOf(HasSubstr("main.f90:2502:"), HasSubstr("nested more than 2500 deep")));
  EXPECT_EQ(output_of("!$acc wait\ni = 2\n" + repeated("if (i > 0) then; dot = max(1, 2); end if\n", 2600) +
                      "print '(i0)', i\nend\n"),
            "2\n");

  // A list is not deep, nor is a string, and a file without directives has no limits.
  EXPECT_EQ(output_of("!$acc wait\nprint '(i0)', sum([0" + repeated(", -1", 1200) + "]) + len('" + repeated("+", 1201) +
                      "')\nend\n"),
            "1\n");
  EXPECT_EQ(output_of("k = 1\nprint '(i0)', k" + repeated(" + k", 1200) + "\nend\n"), "1201\n");
}

TEST_F(Fortran, CollapsingATriangleWorksWithAWarning) {
  write("main.f90",
        "k = 0\n!$acc parallel loop collapse(2) reduction(+:k)\ndo j = 1, 9\ndo i = j, 9\nk = k + 1\nend do\nend do\n"
        "print '(i0)', k\nend\n");
  EXPECT_THAT(acctune({"fc", "main.f90", "-o", "program"}).errors,
              AllOf(HasSubstr("main.f90:2:"), HasSubstr("joins depend on 'j'")));
  EXPECT_EQ(output_on("nvidia"), "45\n");
}

TEST_F(Fortran, ExplainNamesTheArraysAndNeedsNoTemporaryForTwoColumns) {
  write("main.f90",
        "subroutine s(a, low, n)\nreal :: a(-1:9, low:n)\n!$acc kernels\ndo j = low + 1, n\na(3, j) = a(3, j - 1)\nend "
        "do\n"
        "!$acc end kernels\n!$acc kernels\na(:, n) = 2*a(:, low)\n!$acc end kernels\nend\n");
  const Outcome outcome = acctune({"explain", "main.f90"});
  ASSERT_TRUE(succeeded(outcome));
  EXPECT_THAT(outcome.output,
              AllOf(HasSubstr("the write to 'a' at line 5 and the read of 'a'"), HasSubstr("implicit copy(a)"),
                    HasSubstr("main.f90:9: loop is gang vector"), Not(HasSubstr("temporary"))));
}

}  // namespace
}  // namespace acctune::test
