! Run with: 400 30 0; 6 7 3
! Database cuts: 8
! Patch cuts: 2
! Patch has: data copy(renamed)
! The array is a module's, in another file, and goes by another name here. Array syntax on the host fills it.
program main
  use fields, only: renamed => field, relax, argument
  implicit none
  integer :: n, step, shift
  n = argument(1)
  shift = argument(3)
  allocate (renamed(n), source=1)
  do step = 1, argument(2)
    call relax()
    call relax()
    if (step == shift) renamed(2:) = renamed(:n - 1) + 1
  end do
  print '(i0)', sum(renamed)
end program
