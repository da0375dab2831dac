C     Fixed form, implicit types, shared labels, and blanks that mean nothing.
      PROGRAM OLD
      PARAMETER (N = 6)
      DIMENSION A(N, N), IROW(N), FLAT(N*N)
      EQUIVALENCE (A, FLAT)
      DATA IROW /N*2/
      DO 10 J = 1, N
C$ACC PARALLEL LOOP
C$ACC& COPY(A)
      DO10I=1,N
      A(I, J) = I
     &   + 10*J
   10 CONTINUE
*$ACC KERNELS
      DO 30 J = 1, N
      DO 30 I = 1, N
      IF (A(I, J) - 33) 30, 20, 25
   20 I ROW(J) = I
   25 A(I, J) = -A(I, J)
   30 CONTINUE
*$ACC END KERNELS
      CALL SCALE(A(1, 2), N)
      WRITE (*, 40) FLAT, IROW
   40 FORMAT (6(6F7.1/), 6I3)
      END

      SUBROUTINE SCALE(X, N)
      DIMENSION X(*)
!$ACC PARALLEL LOOP COPY(X(1:N))
      DO 10, I = 1, N
   10 CALL HALVE(X(I), N)
      END

      SUBROUTINE HALVE(X, N)
      X = X/2 + N
      END
