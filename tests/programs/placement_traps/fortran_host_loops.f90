! Run with: 300 30; 2 3
! Database cuts: 10
! Host loops and array syntax feed the device in each step. The last loop's counter is read afterwards.
include 'trap.inc'
program main
  use trap
  implicit none
  integer, allocatable :: state(:), previous(:)
  integer :: n, step, i, last
  n = argument(1)
  allocate (state(n), previous(n), source=1)
  do step = 1, argument(2)
    previous(:) = state
    call advance(n, state)
    call advance(n, previous)
    do i = 1, n
      state(i) = state(i) + previous(i)/2
    end do
    if (step /= 2) cycle
    do last = 1, n
      state(last) = state(last) + 1
    end do
    print '(i0)', last
  end do
  print '(i0, 1x, i0)', sum(state), sum(previous)
end program
