! The OpenACC modules. They hold no code, so acctune fc can make them afresh for whichever gfortran it runs.
module openacc
  implicit none
  include 'openacc_lib.h'
end module

! Cray's name for it.
module openacc_lib
  use openacc
end module
