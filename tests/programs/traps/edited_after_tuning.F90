! Tune with: 200000 30
! Run with: 1013 9
! Rebuilt with -DEDITED, the host reads the array between regions. The regions are unchanged,
! but a placement stored for the old host code no longer holds.
program main
  implicit none
  integer(8), allocatable :: state(:)
  integer(8) :: history
  integer :: n, step, i
  n = argument(1)
  allocate (state(n), source=0_8)
  history = 0
  do step = 1, argument(2)
    !$acc parallel loop copy(state)
    do i = 1, n
      state(i) = mod(3*state(i) + i, 10007_8)
    end do
#ifdef EDITED
    history = history + state(7)
#endif
  end do
  print '(i0, 1x, i0)', history, state(n)
contains
  integer function argument(position)
    integer, intent(in) :: position
    character(32) :: text
    call get_command_argument(position, text)
    read (text, *) argument
  end function
end program
