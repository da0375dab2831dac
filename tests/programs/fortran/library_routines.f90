! The routines of the openacc module, with no directive. Each check that fails prints its number.
program library_routines
  use openacc
  use iso_c_binding
  implicit none
  real(8), target :: a(0:9, 3), b(30)
  integer, allocatable :: none(:)
  type(c_ptr) :: raw
  character(200) :: name
  integer :: i, device
  integer(acc_device_kind) :: kind

  kind = acc_get_device_type()
  device = acc_get_device_num(kind)
  call acc_init(kind)
  call acc_set_device_num(device, kind)
  call acc_set_device_num(device, kind)
  call check(1, acc_get_num_devices(kind) >= 1 .and. acc_on_device(acc_device_host))
  call acc_get_property_string(device, kind, acc_property_name, name)
  call check(2, name /= '' .and. index(name, c_null_char) == 0)
  call check(3, acc_get_property(device, kind, acc_property_memory) > 0)

  a = reshape([(i, i = 1, 30)], shape(a))
  call acc_copyin(a(:, 2:3))
  call check(4, acc_is_present(a(:, 3)) .and. .not. acc_is_present(a) .and. .not. acc_is_present(a(9, 1)))
  call check(5, acc_is_present(a(0, 2), 160) .and. .not. acc_is_present(a(0, 2), 161_8))
  a = 0
  call acc_update_self_async(a(2, 2), 16_2, 1)
  call acc_update_self_async(a(:, 3), async_arg=2)
  call check(6, acc_wait_any(2, [acc_async_sync, 2]) == 2)
  call acc_wait_all()
  call check(7, acc_async_test(1) .and. nint(sum(a)) == 13 + 14 + 255)
  call acc_present_or_copyin(a(:, 2:3))
  call acc_copyout(a(:, 2:3))
  call check(8, nint(sum(a)) == 282)
  call acc_copyout_finalize(a(:, 2:3))
  call check(9, nint(sum(a)) == 410 .and. .not. acc_is_present(a(0, 2)))

  raw = acc_malloc(240)
  call acc_memcpy_to_device(raw, a, c_sizeof(a))
  call acc_map_data(b, raw, 240)
  call check(10, c_associated(acc_deviceptr(b), raw) .and. c_associated(acc_hostptr(raw), c_loc(b)))
  call acc_update_self(b)
  call check(11, nint(sum(b)) == 410)
  call acc_unmap_data(b)
  call acc_free(raw)

  allocate (none(0))
  call acc_create(none)
  call acc_delete(none)
  call acc_set_default_async(2)
  call acc_set_default_async(3)
  call check(12, acc_get_default_async() == 3)
  call cray_acc_set_debug_global_level(2)
  call check(13, acctune_get_debug_global_level() == 2)
  call acctune_set_debug_global_level(0)
  print '(a, i0)', 'version ', openacc_version
contains
  subroutine check(number, holds)
    integer, intent(in) :: number
    logical, intent(in) :: holds
    if (.not. holds) print '(a, i0)', 'failed ', number
  end subroutine
end program
