! Run with: 100 9; 1 2
! A section with gaps, an assumed-shape dummy and an expression reach an explicit-shape dummy as copies, which are gone
! after the call. A column reaches it as itself.
include 'trap.inc'
program main
  use trap
  implicit none
  integer, allocatable :: grid(:, :)
  integer :: n, step, total
  n = argument(1)
  allocate (grid(n, n), source=2)
  do step = 1, argument(2)
    call advance(n, grid(:, 1))
    call advance(n, grid(1, :))
    call pass_on(grid(n, :))
    call add_up(n, grid(:, 1) + step, total)
    print '(i0)', total
  end do
  print '(i0)', sum(grid)
contains
  subroutine pass_on(row)
    integer, intent(inout) :: row(:)
    call advance(size(row), row)
    call advance(size(row), row)
  end subroutine
  subroutine add_up(count, values, result)
    integer, intent(in) :: count, values(count)
    integer, intent(out) :: result
    integer :: i
    result = 0
    !$acc parallel loop reduction(+:result) copyin(values)
    do i = 1, count
      result = result + values(i)
    end do
  end subroutine
end program
