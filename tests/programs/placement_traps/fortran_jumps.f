C     Run with: 200 30 0; 5 9 4
C     Database cuts: 2
C     Fixed form, with loops that end at labels, jumps, and a local array
C     that DATA makes last from one call to the next.
      PROGRAM MAIN
      INTEGER A(200), STEP
      CHARACTER*16 TEXT(3)
      DO 10 I = 1, 3
   10 CALL GET_COMMAND_ARGUMENT(I, TEXT(I))
      READ (TEXT, *) N, NSTEPS, LEAVE
      DO 20 I = 1, 200
   20 A(I) = I
      STEP = 0
   30 STEP = STEP + 1
      DO 40 K = 1, 2
      IF (STEP .EQ. LEAVE) GO TO 50
   40 CALL BUMP(N, A)
      IF (STEP .LT. NSTEPS) GO TO 30
   50 PRINT '(I0, 1X, I0)', A(1), A(N)
      CALL TALLY(N)
      CALL TALLY(N)
      END

      SUBROUTINE BUMP(N, A)
      INTEGER A(N)
C$ACC PARALLEL LOOP COPY(A)
      DO 10 I = 1, N
   10 A(I) = MOD(3*A(I) + I, 10007)
      END

      SUBROUTINE TALLY(N)
      INTEGER KEPT(200)
      DATA KEPT /200*1/
      PRINT '(I0)', KEPT(N)
      DO 10 K = 1, 3
   10 CALL BUMP(N, KEPT)
      END
