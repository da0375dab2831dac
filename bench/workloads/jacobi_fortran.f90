! jacobi.c in Fortran, with the same numbers. Arguments: n sweeps
include 'workload.inc'

program jacobi
  use workload
  implicit none
  integer :: n, sweeps, sweep, i, j
  real(8), allocatable :: grid(:, :), next(:, :)
  real(8) :: change, start

  n = int_argument(1, 4096)
  sweeps = int_argument(2, 1000)
  allocate (grid(n, n), next(n, n))
  do j = 1, n
    do i = 1, n
      grid(i, j) = next_random()
    end do
  end do

  change = 1
  !$acc data copy(grid) create(next)
  start = now_ms()
  do sweep = 1, sweeps
    if (change <= 1.0d-9) exit
    change = 0
    !$acc parallel loop reduction(max:change)
    do j = 2, n - 1
      !$acc loop reduction(max:change)
      do i = 2, n - 1
        next(i, j) = 0.25d0*(grid(i + 1, j) + grid(i - 1, j) + grid(i, j - 1) + grid(i, j + 1))
        change = max(change, abs(next(i, j) - grid(i, j)))
      end do
    end do
    !$acc parallel loop
    do j = 2, n - 1
      !$acc loop
      do i = 2, n - 1
        grid(i, j) = next(i, j)
      end do
    end do
  end do
  call report_ms(start)
  !$acc end data
  print '(a, es13.6, a, es13.6)', 'change', change, ' centre', grid(n/2 + 1, n/2 + 1)
end program
