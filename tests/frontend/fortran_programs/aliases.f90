! Arrays that overlap, left sides that read what they assign, and dummy arrays that are longer than they are declared.
module aliases
  implicit none
  integer, parameter :: species = 1
contains
  subroutine difference(left, right, d)
    integer, intent(in) :: left(:), right(:)
    integer, intent(out) :: d(:)
    !$acc kernels
    d = right - left
    !$acc end kernels
    !$acc kernels copyin(left, right)
    d = d + right * left
    !$acc end kernels
  end subroutine
  subroutine shift(to, from)
    integer, target :: to(:), from(:)
    !$acc kernels
    to = from
    !$acc end kernels
  end subroutine
  elemental subroutine clear(x)
    integer, intent(out) :: x
    x = 0
  end subroutine
  subroutine old_style(n, x, y, z, total)
    integer :: n, x(1), y, total(1), i
    integer, dimension(2, 1) :: z
    dimension y(1)
    !$acc parallel loop
    do i = 1, n
      y(i) = x(i) + z(2, i)
    end do
    !$acc kernels copy(y(1:n))
    y(2:n) = y(2:n) + x(1:n - 1)
    total = sum(y(1:n))
    !$acc end kernels
    !$acc kernels
    do i = 2, n
      z(1, i) = z(1, i - 1) + 1
    end do
    !$acc end kernels
  end subroutine
  subroutine truly_one(order, a, b)
    integer :: order(4), a(4, species), b(4, 1), i, s
    !$acc parallel loop
    do i = 1, 4
      do s = 1, species
        a(order(i), s) = b(order(i), 1) + i
      end do
    end do
  end subroutine
end module

program main
  use aliases
  use iso_fortran_env, only: output_unit
  implicit none
  type :: cell
    integer :: v(3)
  end type
  type(cell) :: cells(3)
  integer, target :: u(0:9)
  integer, pointer :: l(:), r(:)
  integer :: d(8), idx(4), nb(0:4, 2), i, j
  real(8) :: rest(2)

  u = [(i * i, i = 0, 9)]
  call difference(u(0:7), u(2:9), d)
  print *, d
  call difference(u(2:9), u(0:7), d)
  print *, d
  call shift(u(1:), u(:8))
  print *, u
  l => u(0:5)
  r => u(4:9)
  !$acc parallel loop
  do i = 1, 2
    r(i + 4) = l(i + 4) + r(i)
    l(i) = -1
  end do
  print *, u

  nb = 7
  nb(0, :) = 3
  !$acc parallel loop
  do i = 1, 2
    nb(0:nb(0, i), i) = 1
  end do
  print *, nb
  !$acc kernels
  nb(:, nb(0, 1)) = 2
  nb(0, :) = [3, 4]
  !$acc end kernels
  print *, nb
  !$acc kernels
  forall (j = 1:2)
    forall (i = 1:nb(0, j)) nb(i, j) = i
  end forall
  !$acc end kernels
  print *, nb
  !$acc serial
  call clear(nb(0:nb(0, 1), 1))
  associate (part => nb(0:nb(0, 2), 2))
    part = 1
  end associate
  !$acc end serial
  print *, nb

  idx = [2, 3, 4, 1]
  !$acc kernels
  idx(idx) = [1, 2, 3, 4]
  !$acc end kernels
  print *, idx
  idx = [2, 3, 4, 1]
  !$acc kernels
  forall (i = 1:4) idx(idx(i)) = i
  !$acc end kernels
  print *, idx
  idx = [3, 3, 4, 1]
  !$acc kernels
  where (d(1:3) /= 0) idx(1:idx(1)) = 1
  !$acc end kernels
  print *, idx
  cells = cell([1, 1, 1])
  !$acc kernels
  cells%v(cells(1)%v(1)) = 2
  !$acc end kernels
  print *, cells

  d = 0
  call old_style(4, u, d, nb, idx)
  print *, d, nb, idx
  idx = [2, 3, 4, 1]
  call truly_one(idx, d, u)
  print *, d

  rest = [0d0, -2.5d0]
  !$acc serial
  rest = modulo(rest, [-1.25d0, 1.25d0])
  if (d(1) == 999) write (6, *) 'never'
  if (d(1) == 999) write (output_unit, *) 'never'
  if (d(1) == 999) write (fmt=*, unit=6) 'never'
  !$acc end serial
  print *, rest
end program
