! Tune with: 20000 30 0
! Run with: 1013 9 4
! The host changes the array between regions only for some inputs, and never while tuning.
program main
  implicit none
  integer(8), allocatable :: state(:)
  integer :: n, kick_every, step, i
  n = argument(1)
  kick_every = argument(3)
  allocate (state(n), source=0_8)
  do step = 1, argument(2)
    !$acc parallel loop copy(state)
    do i = 1, n
      state(i) = mod(3*state(i) + i, 10007_8)
    end do
    if (kick_every == 0) cycle
    if (mod(step, kick_every) == 0) state(n/2) = state(n/2) + 17
  end do
  print '(i0, 1x, i0)', sum(state), state(n/2)
contains
  integer function argument(position)
    integer, intent(in) :: position
    character(32) :: text
    call get_command_argument(position, text)
    read (text, *) argument
  end function
end program
