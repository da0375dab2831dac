! Expect: section_outside.f90:8; 'values(0:9)' lies outside its array; it is 0:9; bounds are 5:14
program main
  implicit none
  real, allocatable :: values(:)
  integer :: i
  allocate (values(5:14))
  values = 0
  !$acc parallel loop copy(values(0:9))
  do i = 5, 9
    values(i) = 1
  end do
end program
