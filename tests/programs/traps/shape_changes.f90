! Tune with: 256 256
! Run with: 3 1001
! A schedule tuned where every tile divides evenly must hold at any other shape.
program main
  implicit none
  integer, allocatable :: in(:, :), out(:, :)
  integer :: rows, columns, r, c
  integer(8) :: total
  rows = argument(1)
  columns = argument(2)
  allocate (out(rows, columns))
  in = reshape([(mod(r, 97), r = 1, rows*columns)], [columns, rows])
  total = 0
  !$acc parallel loop collapse(2) reduction(+:total) copyin(in) copyout(out)
  do r = 1, rows
    do c = 1, columns
      out(r, c) = in(c, r) + r
      total = total + in(c, r)*mod(c, 5)
    end do
  end do
  print '(i0, 1x, i0)', total, sum(int(out, 8)*reshape([(mod(r, 11), r = 1, rows*columns)], shape(out)))
contains
  integer function argument(position)
    integer, intent(in) :: position
    character(32) :: text
    call get_command_argument(position, text)
    read (text, *) argument
  end function
end program
