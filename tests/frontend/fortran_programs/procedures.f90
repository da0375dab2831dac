! Calls on the device, records and static data.
module library
  implicit none
  private
  public :: point, body, grid, operator(+), twice, cross, optional_sum, scale_all, next_of, factorial, set_gain, gained
  type point
    real(8) :: x = 1, y = 2
  end type
  type, extends(point) :: body
    integer(1) :: kind = 3
    real, pointer :: trail(:) => null()
    character(3) :: name = 'abc'
    complex(8) :: phase = (0, 1)
  contains
    procedure, non_overridable :: moment
  end type
  type grid
    integer :: n
    real(8), allocatable :: u(:, :), total
    type(body) :: owner
  end type
  interface operator(+)
    module procedure add
  end interface
  integer :: gain(2)
  !$acc declare create(gain)
contains
  pure type(point) function add(a, b)
    type(point), intent(in) :: a, b
    add = point(a%x + b%x, a%y + b%y)
  end function
  pure real(8) function moment(this)
    class(body), intent(in) :: this
    moment = this%x*this%kind + aimag(this%phase)
  end function
  elemental integer function twice(k)
    integer, value :: k
    k = 2*k
    twice = k
  end function
  pure function cross(a, n)
    integer, intent(in) :: n, a(n)
    integer :: cross(n + 1)
    cross = [a(n:1:-1), n]
  end function
  integer function optional_sum(a, b, c)
    integer, intent(in) :: a
    integer, intent(in), optional :: b, c(:)
    optional_sum = a
    if (present(b)) optional_sum = optional_sum + b
    if (.not. present(c)) return
    optional_sum = optional_sum + sum(c)
  end function
  subroutine scale_all(a, n, by)
    integer :: n, by, a(n)
    a = a*by
  end subroutine
  real(8) function next_of(g, i)
    type(grid), intent(in) :: g
    integer, intent(in) :: i
    next_of = g%u(i, ubound(g%u, 2)) + g%n
  end function
  recursive integer function factorial(n) result(f)
    integer, intent(in) :: n
    f = 1
    if (n > 1) f = n*factorial(n - 1)
  end function
  subroutine set_gain()
    gain = [3, 4]
    !$acc update device(gain)
  end subroutine
  integer function gained(k)
    !$acc routine seq
    integer, intent(in) :: k
    integer :: table(3) = [5, 6, 7]
    gained = gain(1)*k + gain(2) + table(mod(k, 3) + 1)
  end function
end module

integer function shifted(k)
  !$acc routine seq
  common /settings/ flag, shift
  logical(1) :: flag
  real(8) :: shift
  !$acc declare create(/settings/)
  shifted = k + int(shift)
end function

program procedures
  use library
  implicit none
  integer, parameter :: n = 5
  integer :: a(n, 12), i, base, shifted
  real(8) :: r(n, 3), shift
  logical(1) :: flag
  common /settings/ flag, shift
  type(point) :: p(n)
  type(grid) :: g

  base = 100
  shift = 40
  !$acc update device(shift)
  call set_gain()
  g%n = n
  allocate (g%u(n, 0:2), g%total)
  g%u = 0.25d0
  g%total = 8
  !$acc enter data copyin(g)
  !$acc enter data copyin(g%u, g%total)

  !$acc parallel loop
  do i = 1, n
    a(i, 1:3) = twice([i, 2, 3])
    a(i, 4:7) = cross(a(i, 1:3), 3)
    a(i, 8) = optional_sum(i) + optional_sum(i, c=a(i, 1:3)) + optional_sum(1, i)
    call scale_all(a(i, 1:7:3), 3, i)
    a(i, 9) = factorial(i)
    a(i, 10) = gained(i) + shifted(i)
    a(i, 11) = i
    call raise(a(i, 11), a(i, 12))
    p(i) = p(i) + point(y=i)
    block
      type(body) :: local
      local%x = i
      r(i, 1) = local%moment() + g%owner%moment()
    end block
    r(i, 2) = next_of(g, i)
    r(i, 3) = g%total + g%owner%y + ichar(g%owner%name(2:2))
  end do
  !$acc exit data delete(g%u, g%total)
  !$acc exit data delete(g)
  print '(10i7)', a
  print '(5f9.2)', r, p
contains
  subroutine raise(value, old)
    integer, intent(inout) :: value
    integer, intent(out) :: old
    old = value
    if (value > 3) return
    value = value + base
  end subroutine
end program
