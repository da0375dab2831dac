! Expect: partly_present.f90:9; values(26:75); partly present
! The inner section overlaps the mapped one without lying inside it.
program main
  implicit none
  real :: values(100)
  integer :: i
  values = 0
  !$acc data copy(values(1:50))
  !$acc parallel loop copy(values(26:75))
  do i = 26, 75
    values(i) = i
  end do
  !$acc end data
  print *, values(75)
end program
