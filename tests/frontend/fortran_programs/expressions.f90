! Operators and elemental intrinsics, on values that no compiler can fold.
program expressions
  implicit none
  integer, parameter :: n = 7
  integer, parameter :: primes(0:11) = [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37]
  real(8), parameter :: weights(2, 2) = reshape([0.5d0, 1.5d0, 2.5d0, 3.5d0], [2, 2])
  integer(8) :: whole(44, n)
  real(8) :: reals(30, n), x
  complex(8) :: numbers(6, n), z
  logical(1) :: truths(7, n)
  character(5) :: words(n), word
  integer(1) :: tiny_one
  integer :: i, k, field
  real :: single
  real(8) :: square, t
  square(t) = t*t + k

  !$acc parallel loop private(word)
  do i = 1, n
    k = 5*i - 17
    x = 0.7d0*k + 0.0537d0
    single = real(x)
    z = cmplx(x, i, 8)
    tiny_one = int(k, 1)
    field = 255
    call mvbits(k, 1, 3, field, i)
    word = 'ab'
    word(3:3) = achar(iachar('a') + i)
    words(i) = word(2:3)//'z'
    whole(1:11, i) = [k/3, mod(k, 4), modulo(k, -4), abs(k), sign(i, k), dim(k, 1), max(k, i, 2), min(k, i), k**3, 2**k, k**i]
    whole(12:18, i) = [int(x), nint(x), floor(x), ceiling(x), exponent(x), primes(i), transfer(single, k)]
    whole(19:27, i) = [iand(k, 6), ior(k, 9), ieor(k, i), not(k), ibset(k, i), ibclr(k, i), ibits(k, 1, i), ishft(k, 4 - i), field]
    whole(28:35, i) = [ishftc(k, i - 4), ishftc(k, 1, i), shifta(k, i), shiftr(k, i), popcnt(k), leadz(tiny_one), trailz(k), maskl(i)]
    whole(36:41, i) = [dshiftl(k, i, 30), merge_bits(k, i, 12), poppar(k), len_trim(word), merge(k, i, x > 0), int(shiftr(tiny_one, 2))]
    whole(42, i) = int(k, 8)*2000000000_8
    whole(43, i) = (-1)**k
    whole(44, i) = i**(-1)
    reals(1:10, i) = [x**2, x**(-3), x**k, abs(x)**0.3d0, sqrt(abs(x)), exp(x/9), log(abs(x)), sin(x), atan2(x, 2d0), tanh(x)]
    reals(11:19, i) = [mod(x, 2d0), modulo(x, 2d0), sign(2d0, x), dim(x, 1d0), aint(x), anint(x), max(x, 1d0), hypot(x, 3d0), erf(x)]
    reals(20:26, i) = [fraction(x), scale(x, i), spacing(x)*1d15, dprod(single, 2.0), abs(z), aimag(z), z%re]
    reals(27:30, i) = [weights(mod(i, 2) + 1, 2), square(x), dsqrt(dble(i)), gamma(i/2d0)]
    numbers(1:5, i) = [z*z/(z + 1), conjg(z), z**2, sqrt(z), exp(z/9)]
    z%im = 4
    numbers(6, i) = -z
    truths(:, i) = [k > 0 .eqv. i > 5, k > 0 .neqv. i > 5, .not. btest(k, 1), z == (1d0, 4d0), bge(k, i), word < 'abe', word == 'abd']
  end do

  print '(11i13)', whole
  print '(10es13.5)', reals, numbers
  print *, truths, words
end program
