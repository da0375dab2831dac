! What the Fortran workloads share: arguments, the random stream of workload.h, and timing.
module workload
  implicit none
  integer(8), private :: high = int(z'0139408D', 8), low = int(z'CBBF7A44', 8)
contains
  integer function int_argument(position, fallback)
    integer, intent(in) :: position, fallback
    character(32) :: text
    int_argument = fallback
    if (command_argument_count() < position) return
    call get_command_argument(position, text)
    read (text, *) int_argument
  end function

  ! The 64-bit state is kept in halves, since Fortran's integers must not overflow.
  real(8) function next_random()
    integer(8), parameter :: half = 2_8**32 - 1, upper = int(z'5851F42D', 8), lower = int(z'4C957F2D', 8)
    integer(8) :: product
    product = low*lower + int(z'F767814F', 8)
    high = iand(iand(high*lower, half) + iand(low*upper, half) + shiftr(product, 32) + int(z'14057B7E', 8), half)
    low = iand(product, half)
    next_random = real(shiftl(high, 21) + shiftr(low, 11), 8)/2.0d0**53
  end function

  real(8) function now_ms()
    integer(8) :: ticks, rate
    call system_clock(ticks, rate)
    now_ms = 1.0d3*ticks/rate
  end function

  subroutine report_ms(start)
    real(8), intent(in) :: start
    write (0, '(a, f0.3, a)') 'timed: ', now_ms() - start, ' ms'
  end subroutine
end module
