! Every kind of array, and the statements and functions that take whole ones.
module shapes
  implicit none
  type cell
    integer(2) :: tag
    real(8) :: mass(2)
  end type
contains
  subroutine assumed_shape(a, offset)
    integer, intent(inout) :: a(0:, :)
    integer, intent(in), optional :: offset(:)
    integer :: i, j
    !$acc parallel loop collapse(2)
    do j = 1, size(a, 2)
      do i = lbound(a, 1), ubound(a, 1)
        a(i, j) = a(i, j) + 10*i + j
        if (present(offset)) a(i, j) = a(i, j) + offset(j)
      end do
    end do
  end subroutine

  subroutine exchange(one, other)
    integer, intent(inout) :: one(:), other(:)
    !$acc kernels
    one = one + other
    other = one - other
    !$acc end kernels
  end subroutine

  subroutine assumed_size(a, low, n)
    integer :: low, n, a(low:n, *), i
    integer :: automatic(low:n)
    !$acc kernels
    automatic = 2*a(:, 1)
    do i = low, n
      a(i, 2) = automatic(n + low - i)
    end do
    !$acc end kernels
  end subroutine
end module

program arrays
  use shapes
  implicit none
  integer, target :: a(6, 5)
  integer, allocatable :: b(:, :)
  integer, pointer :: row(:), column(:)
  integer :: v(6), w(5), order(6) = [3, 1, 6, 2, 5, 4], square(5, 5), found(12), i, j
  type(cell) :: cells(4)
  real(8) :: length

  a = reshape([(mod(7*i, 11), i = 1, 30)], shape(a))
  call assumed_shape(a)
  call assumed_shape(a(6:1:-2, 2:5), order)
  call exchange(a(1, :), a(3, :))
  call assumed_size(a, -2, 3)
  allocate (b(-1:4, 3:7))
  row => a(2, :)

  !$acc kernels copy(a)
  b = cshift(a, 2) + eoshift(a, -1, 9, 2)
  v = sum(a, 2, mask=a > 5)
  v(order) = v
  w = maxval(a, dim=1) - minloc(a, 1) + row
  a(2:, :) = a(:5, :) - a(1, 1)
  square = matmul(transpose(a), b) + spread(w, 1, 5)
  where (b > 20)
    b = -b
    where (mod(b, 2) == 0) b = 0
  elsewhere (b > 10)
    b = maxval(b)
  elsewhere
    b = b + 1
  end where
  forall (i = 1:5, j = 1:5, i /= j) square(i, j) = square(j, i) + i
  found(1:2) = maxloc(b)
  found(3:4) = lbound(b)
  found(5) = findloc(order, 6, 1)
  found(6:9) = [count(b < 0), dot_product(v, order), product(order), merge(1, 0, any(b == 0) .and. all(order > 0))]
  found(10:) = [(i*v(i), i = 1, 5, 2)]
  cells%tag = int(order(:4), 2)
  cells%mass(2) = v(3:)
  cells(:)%mass(1) = 0.5d0
  length = norm2(cells%mass(2))
  !$acc end kernels

  !$acc parallel loop private(column)
  do j = 1, 5
    column(0:) => a(2:6:2, j)
    column(1) = sum(column) + ubound(column, 1)
  end do

  associate (corner => b(0:4:2, 4:5), scale => 2*w(1))
    !$acc kernels
    corner = corner + scale
    !$acc end kernels
  end associate
  print '(10i9)', a, b, v, w, square, found
  print *, cells, real(length)
end program
