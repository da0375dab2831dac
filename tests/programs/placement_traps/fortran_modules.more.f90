include 'trap.inc'
module fields
  use trap
  implicit none
  integer, allocatable :: field(:)
contains
  subroutine relax()
    call advance(size(field), field)
  end subroutine
end module
