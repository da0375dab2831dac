! Expect: not_present.f90:7; values; not present
! present names an array that was never mapped.
program main
  implicit none
  real :: values(100)
  integer :: i
  !$acc parallel loop present(values)
  do i = 1, 100
    values(i) = i
  end do
  print *, values(100)
end program
