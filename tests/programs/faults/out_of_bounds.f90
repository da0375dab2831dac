! Expect: out_of_bounds.f90:11; at index 995; values(-5:994)
! The last iteration reads past the array. Checked mode says so in the array's own bounds.
program main
  implicit none
  real, allocatable :: values(:), steps(:)
  integer :: i
  allocate (values(-5:994), steps(-5:994))
  values = 0
  !$acc parallel loop copyin(values) copyout(steps)
  do i = -5, 994
    steps(i) = values(i + 1) - values(i)
  end do
  print *, steps(0)
end program
