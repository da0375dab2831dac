! Expect: host_only_call.f90:9; get_environment_variable
! The region calls a procedure that has no device version.
program main
  implicit none
  integer :: lengths(10), i

  !$acc parallel loop
  do i = 1, 10
    call get_environment_variable('HOME', length=lengths(i))
  end do
  print *, lengths(10)
end program
