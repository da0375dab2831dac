! Run with: 500 40 0; 7 9 2; 3 0 1
! Database cuts: 10
! Patch cuts: 10
! Patch has: data copy(grid); update self(grid(n/2, 2))
! Dummies lead to the caller's array, whose bounds do not begin at 1. The host touches single elements, and may leave.
include 'trap.inc'
program main
  use trap
  implicit none
  integer, allocatable :: grid(:, :)
  integer :: n, steps, kick, step
  n = argument(1)
  steps = argument(2)
  kick = argument(3)
  allocate (grid(0:n, -1:2))
  grid = 1
  do step = 1, steps
    call advance(size(grid), grid)
    if (mod(step, 4) == 0) write (*, '(i0)') grid(n/2, 2)
    if (step == kick) then
      grid(n, -1) = step
    end if
    if (kick > 0 .and. step > 7) exit
  end do
  print '(i0)', sum(grid)
end program
