! Run with: 100 9; 3 2
! A final procedure, a type-bound one, a dummy procedure and C all look at the array, with no call that names them.
include 'trap.inc'
module watchers
  implicit none
  integer :: state(100) = 0
  type watcher
    integer :: at = 1
  contains
    procedure :: look
    final :: look_last
  end type
contains
  subroutine look(self)
    class(watcher), intent(in) :: self
    print '(i0)', state(self%at)
  end subroutine
  subroutine look_last(self)
    type(watcher), intent(inout) :: self
    print '(i0)', state(self%at + 1)
  end subroutine
  subroutine poke()
    state(3) = state(3) + 1
  end subroutine
  subroutine invoke(action)
    procedure(poke) :: action
    call action()
  end subroutine
end module

program main
  use trap
  use watchers
  implicit none
  interface
    subroutine double_first(values) bind(c)
      use iso_c_binding, only: c_int
      integer(c_int) :: values(*)
    end subroutine
  end interface
  class(watcher), allocatable :: kept
  integer :: n, step
  n = argument(1)
  allocate (kept)
  do step = 1, argument(2)
    block
      type(watcher) :: passing
      passing%at = 1
      call advance(n, state)
    end block
    call advance(n, state)
    call kept%look()
    call advance(n, state)
    call invoke(poke)
    call advance(n, state)
    call double_first(state)
  end do
  print '(i0)', sum(state)
end program
