! Expect: misspelt_clause.f90:8; colapse; collapse
! A clause that does not exist is an error at its own line, with the nearest name offered.
program main
  implicit none
  real :: values(10, 10)
  integer :: i, j
  !$acc parallel loop &
  !$acc colapse(2)
  do j = 1, 10
    do i = 1, 10
      values(i, j) = i + j
    end do
  end do
  print *, values(10, 10)
end program
