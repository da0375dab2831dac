! Run with: 300 20 0; 9 12 2
! Database cuts: 5
! The host reaches the array through a pointer, an associate name, host association, a namelist and a common block.
include 'trap.inc'
program main
  use trap
  implicit none
  integer, target :: state(300)
  integer, pointer :: view(:)
  integer :: shared(300), n, step, look
  character(40) :: text
  common /block/ shared
  namelist /kick/ shared
  n = argument(1)
  look = argument(3)
  state = 0
  shared = 0
  view => state(2::2)
  text = '&kick shared(2) = 5 /'
  do step = 1, argument(2)
    call advance(n, state)
    call advance(n, shared)
    if (step == look) view(1) = view(2) + 1
    if (step == 2*look) then
      associate (tail => state(n - 1:))
        tail(1) = tail(2)
      end associate
    end if
    if (step == 3*look) call show()
    if (step == 4*look) read (text, nml=kick)
    if (step == 5*look) call show_block()
  end do
  print '(i0, 1x, i0)', sum(state), sum(shared)
contains
  subroutine show()
    print '(i0)', state(3)
  end subroutine
end program

subroutine show_block()
  implicit none
  integer :: first, rest(299)
  common /block/ first, rest
  print '(i0, 1x, i0)', first, rest(1)
end subroutine
