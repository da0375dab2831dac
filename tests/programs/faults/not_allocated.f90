! Expect: not_allocated.f90:8; 'values' is accessed, but it is not allocated
program main
  implicit none
  real, allocatable :: values(:)
  integer :: i
  !$acc parallel loop
  do i = 1, 10
    values(i) = 1
  end do
end program
