! cg_first_port.c in Fortran, with the same numbers: each routine moves its own arrays, and the host
! reads the solution now and then. Arguments: n iterations
include 'workload.inc'

module vectors
  implicit none
contains
  subroutine apply(n, in, out)
    integer, intent(in) :: n
    real(8), intent(in) :: in(n)
    real(8), intent(out) :: out(n)
    real(8) :: left, right
    integer :: i
    !$acc parallel loop copyin(in) copyout(out) private(left, right)
    do i = 1, n
      left = 0
      right = 0
      if (i > 1) left = in(i - 1)
      if (i < n) right = in(i + 1)
      out(i) = 2.01d0*in(i) - left - right
    end do
  end subroutine

  function dot(n, a, b) result(total)
    integer, intent(in) :: n
    real(8), intent(in) :: a(n), b(n)
    real(8) :: total
    integer :: i
    total = 0
    !$acc parallel loop reduction(+:total) copyin(a, b)
    do i = 1, n
      total = total + a(i)*b(i)
    end do
  end function

  subroutine combine(n, alpha, x, beta, y)
    integer, intent(in) :: n
    real(8), intent(in) :: alpha, x(n), beta
    real(8), intent(inout) :: y(n)
    integer :: i
    !$acc parallel loop copyin(x) copy(y)
    do i = 1, n
      y(i) = alpha*x(i) + beta*y(i)
    end do
  end subroutine
end module

program cg_first_port
  use vectors
  use workload
  implicit none
  integer :: n, iterations, iteration, i
  real(8), allocatable :: x(:), r(:), p(:), q(:)
  real(8) :: start, rho, previous, alpha

  n = int_argument(1, 4000000)
  iterations = int_argument(2, 100)
  allocate (x(n), r(n), p(n), q(n))
  x = 0
  do i = 1, n
    r(i) = next_random()
    p(i) = r(i)
  end do

  !$acc init
  start = now_ms()
  rho = dot(n, r, r)
  do iteration = 1, iterations
    call apply(n, p, q)
    alpha = rho/dot(n, p, q)
    call combine(n, alpha, p, 1.0d0, x)
    call combine(n, -alpha, q, 1.0d0, r)
    previous = rho
    rho = dot(n, r, r)
    call combine(n, 1.0d0, r, rho/previous, p)
    if (mod(iteration, 25) == 0) &
      print '(a, i0, a, es11.4, a, es13.6)', 'iteration ', iteration, ' residual', sqrt(rho), ' middle', x(n/2 + 1)
  end do
  call report_ms(start)
  print '(a, 2es13.6)', 'ends', x(1), x(n)
end program
