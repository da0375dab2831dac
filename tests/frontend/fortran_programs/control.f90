! Loops, jumps and clauses.
program control
  implicit none
  integer, parameter :: n = 9
  integer :: a(n, 8), counts(0:3), work(4), seeds(2:5), tickets(n), i, j, k, step, last, total, bits, next, loc
  logical :: every, odd, same
  complex :: wave
  real :: peak

  a = 0
  step = -2
  loc = 3
  !$acc parallel loop
  do i = 1, n
    rows: do j = 1, 5
      do k = 1, 5
        if (k > j) cycle rows
        if (j*k > i) exit rows
        a(i, 1) = a(i, 1) + k
      end do
    end do rows
    a(i, 2) = j
    do k = i, 1, step
      if (k == 4) exit
    end do
    a(i, 3) = k
    last = i
    do k = 1, last
      last = last - 1
      a(i, 4) = a(i, 4) + 1
    end do
    do while (a(i, 5) < i)
      a(i, 5) = a(i, 5) + loc
    end do
    select case (i)
    case default
      a(i, 6) = -1
    case (:2, 8)
      a(i, 6) = 1
    case (4:6)
      a(i, 6) = 2
    end select
    if (i > 6) go to 10
    go to (10, 20), i
    a(i, 7) = 5
10  a(i, 7) = a(i, 7) + 1
20  associate (cell => a(i, 8))
      cell = i
    end associate
  end do

  counts = 1
  total = 0
  bits = 0
  peak = -1
  wave = 0
  every = .true.
  odd = .false.
  same = .true.
  !$acc parallel loop reduction(+:counts(1:3), total, wave) reduction(max:peak) reduction(ior:bits) &
  !$acc reduction(.and.:every) reduction(.neqv.:odd) reduction(.eqv.:same) num_gangs(loc)
  do i = 1, n
    counts(mod(i, 3) + 1) = counts(mod(i, 3) + 1) + i
    total = total + a(i, 1)
    wave = wave + cmplx(i, -1)
    peak = max(peak, real(a(i, 3)))
    bits = ior(bits, 2*i)
    every = every .and. i < n
    odd = odd .neqv. i > 2
    same = same .eqv. i > 3
  end do

  seeds = [1, 2, 3, 4]
  work = 7
  next = 0
  !$acc parallel firstprivate(seeds(3:4)) copy(next)
  !$acc loop gang private(work)
  do i = 1, n
    !$acc loop vector
    do j = 1, 4
      work(j) = i*j + seeds(3)
    end do
    a(i, 8) = sum(work)
    !$acc atomic capture
    next = next + 1
    tickets(i) = next
    !$acc end atomic
    !$acc atomic
    counts(0) = max(counts(0), i)
  end do
  !$acc end parallel

  !$acc kernels
  do concurrent(i=n:1:-3, j=1:2)
    a(i, j) = a(i, j) + 1000
  end do
  last = a(3, 1)
  !$acc end kernels
  print '(9i6)', a, counts, total, bits, next, sum(tickets), last
  print *, peak, wave, every, odd, same
end program
