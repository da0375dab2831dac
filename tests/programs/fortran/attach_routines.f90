! The record is on the device before its pointer has a target, so only attaching can give it the bounds.
program attach_routines
  use openacc
  implicit none
  type holder
    integer, pointer :: view(:) => null()
  end type
  type(holder) :: box
  integer, target :: cells(9)
  integer :: i

  cells = [(i, i = 1, 9)]
  !$acc enter data copyin(box, cells)
  box%view(3:) => cells(3:7)
  call acc_attach(box%view)
  call show()
  call acc_detach(box%view)
  box%view(-2:0) => cells
  if (associated(box%view)) call acc_attach_async(box%view, 1)
  call acc_wait(1)
  call show()
contains
  subroutine show()
    integer :: first, last, total
    !$acc serial present(box) copyout(first, last, total)
    first = lbound(box%view, 1)
    last = ubound(box%view, 1)
    total = sum(box%view)
    !$acc end serial
    print '(i0, 2(1x, i0))', first, last, total
  end subroutine
end program
