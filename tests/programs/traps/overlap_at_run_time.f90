! Tune with: 40000 40000
! Run with: 1000 1
! The two pointers are apart while tuning and overlap later, which makes the loop sequential.
program main
  implicit none
  integer(8), allocatable, target :: pool(:)
  integer(8), pointer :: from(:), to(:)
  integer :: n, shift, i
  n = argument(1)
  shift = argument(2)
  allocate (pool(n + shift), source=0_8)
  from => pool(:n)
  to => pool(shift + 1:)
  !$acc data copy(pool)
  !$acc kernels present(from, to)
  do i = 1, n
    to(i) = mod(from(i) + i, 10007_8)
  end do
  !$acc end kernels
  !$acc end data
  print '(i0)', sum(pool)
contains
  integer function argument(position)
    integer, intent(in) :: position
    character(32) :: text
    call get_command_argument(position, text)
    read (text, *) argument
  end function
end program
