! Run with: 200 12 0; 5 12 3
! Refused: may be freed
! An assignment, move_alloc and an intent(out) dummy each free an array that is on the device.
include 'trap.inc'
program main
  use trap
  implicit none
  integer, allocatable :: state(:), spare(:)
  integer :: step, grow
  grow = argument(3)
  call renew(state, argument(1))
  do step = 1, argument(2)
    call advance(size(state), state)
    if (step == grow) state = [state, step]
    if (step == 2*grow) then
      spare = state(2:)
      call move_alloc(spare, state)
    end if
    if (step == 3*grow) call renew(state, step)
  end do
  print '(i0, 1x, i0)', size(state), sum(state)
contains
  subroutine renew(array, n)
    integer, allocatable, intent(out) :: array(:)
    integer, value :: n
    allocate (array(n), source=n)
  end subroutine
end program
