! What the Fortran traps share.
module trap
  implicit none
contains
  integer function argument(position)
    integer, intent(in) :: position
    character(32) :: text
    call get_command_argument(position, text)
    read (text, *) argument
  end function

  subroutine advance(n, state)
    integer, intent(in) :: n
    integer, intent(inout) :: state(n)
    integer :: i
    !$acc parallel loop copy(state)
    do i = 1, n
      state(i) = mod(3*state(i) + i, 10007)
    end do
  end subroutine
end module
