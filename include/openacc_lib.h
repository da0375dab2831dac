! The OpenACC 3.3 runtime library, for either source form.
! A count of bytes may be an integer of any kind. What takes a variable
! or gives a logical is not bind(c), which -std=f2008 would refuse.
! No two share an abstract interface: through one, gfortran 12 passes
! an address in place of a value or descriptor from the second call on.

      integer, parameter :: openacc_version = 202211
      integer, parameter :: acc_device_kind = 4
      integer, parameter :: acc_device_property_kind = 4
      integer, parameter :: acc_device_property = 4
      integer, parameter :: acc_handle_kind = 4

      integer(4), parameter :: acc_device_current = -1
      integer(4), parameter :: acc_device_none = 0
      integer(4), parameter :: acc_device_default = 1
      integer(4), parameter :: acc_device_host = 2
      integer(4), parameter :: acc_device_not_host = 4
      integer(4), parameter :: acc_device_nvidia = 5
      integer(4), parameter :: acc_device_radeon = 8
      integer(4), parameter :: acc_device_multicore = 9

      integer(4), parameter :: acc_property_memory = 1
      integer(4), parameter :: acc_property_free_memory = 2
      integer(4), parameter :: acc_property_shared_memory_support = 3
      integer(4), parameter :: acc_property_name = 65537
      integer(4), parameter :: acc_property_vendor = 65538
      integer(4), parameter :: acc_property_driver = 65539

      integer(4), parameter :: acc_async_noval = -1
      integer(4), parameter :: acc_async_sync = -2
      integer(4), parameter :: acc_async_default = -3

! Devices.
      interface
        subroutine acc_init(dev_type) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_type
        end subroutine
        subroutine acc_shutdown(dev_type) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_type
        end subroutine
        subroutine acc_set_device_type(dev_type) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_type
        end subroutine
        subroutine acc_init_device(dev_num, dev_type) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_num, dev_type
        end subroutine
        subroutine acc_shutdown_device(dev_num, dev_type) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_num, dev_type
        end subroutine
        subroutine acc_set_device_num(dev_num, dev_type) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_num, dev_type
        end subroutine
        function acc_get_num_devices(dev_type) result(n) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_type
          integer(c_int) :: n
        end function
        function acc_get_device_num(dev_type) result(n) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_type
          integer(c_int) :: n
        end function
        function acc_get_device_type() result(n) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int) :: n
        end function
        pure function acc_on_device(dev_type) result(is)
          integer(4), value :: dev_type
          logical :: is
        end function
        function acc_get_property(dev_num, dev_type, property) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_num, dev_type, property
          integer(c_size_t) :: acc_get_property
        end function
      end interface
      interface acc_get_property_string
        subroutine acctune_f_get_property_string                        &
     &    (dev_num, dev_type, property, string)
          integer(4), value :: dev_num, dev_type, property
          character(*), intent(out) :: string
        end subroutine
      end interface

! The level of the trace, by our name and by Cray's.
      interface
        function acctune_get_debug_global_level() bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int) :: acctune_get_debug_global_level
        end function
        subroutine acctune_set_debug_global_level(level) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: level
        end subroutine
        function cray_acc_get_debug_global_level() bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int) :: cray_acc_get_debug_global_level
        end function
        subroutine cray_acc_set_debug_global_level(level) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: level
        end subroutine
      end interface

! Queues.
      interface
        subroutine acc_wait(wait_arg) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: wait_arg
        end subroutine
        subroutine acc_async_wait(wait_arg) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: wait_arg
        end subroutine
        subroutine acc_wait_all_async(async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: async_arg
        end subroutine
        subroutine acc_set_default_async(async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: async_arg
        end subroutine
        subroutine acc_wait_all() bind(c)
        end subroutine
        subroutine acc_async_wait_all() bind(c)
        end subroutine
        function acc_get_default_async() result(n) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int) :: n
        end function
        subroutine acc_wait_device(wait_arg, dev_num) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: wait_arg, dev_num
        end subroutine
        subroutine acc_wait_async(wait_arg, async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: wait_arg, async_arg
        end subroutine
        subroutine acc_wait_device_async                                &
     &    (wait_arg, async_arg, dev_num) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: wait_arg, async_arg, dev_num
        end subroutine
        subroutine acc_wait_all_device(dev_num) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_num
        end subroutine
        subroutine acc_wait_all_device_async(async_arg, dev_num) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: async_arg, dev_num
        end subroutine
        function acc_async_test(wait_arg)
          integer(4), value :: wait_arg
          logical :: acc_async_test
        end function
        function acc_async_test_device(wait_arg, dev_num)
          integer(4), value :: wait_arg, dev_num
          logical :: acc_async_test_device
        end function
        function acc_async_test_all()
          logical :: acc_async_test_all
        end function
        function acc_async_test_all_device(dev_num)
          integer(4), value :: dev_num
          logical :: acc_async_test_all_device
        end function
      end interface
      interface acc_wait_any
        function acctune_f_wait_any(count, wait_arg)
          integer(4), value :: count
          integer(4), intent(in) :: wait_arg(*)
          integer(4) :: acctune_f_wait_any
        end function
      end interface
      interface acc_wait_any_device
        function acctune_f_wait_any_device(count, wait_arg, dev_num)
          integer(4), value :: count, dev_num
          integer(4), intent(in) :: wait_arg(*)
          integer(4) :: acctune_f_wait_any_device
        end function
      end interface

! Present data: a variable, or its first element and a count of bytes.
! On a queue, _w_ routines take the whole and _p_ routines a part.
      interface acc_copyin
        subroutine acctune_f_copyin(data_arg, bytes)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
        end subroutine
      end interface
      interface acc_copyin_async
        subroutine acctune_w_copyin(data_arg, async_arg)
          type(*), dimension(..), target :: data_arg
          integer(4), value :: async_arg
        end subroutine
        subroutine acctune_p_copyin(data_arg, bytes, async_arg)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_create
        subroutine acctune_f_create(data_arg, bytes)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
        end subroutine
      end interface
      interface acc_create_async
        subroutine acctune_w_create(data_arg, async_arg)
          type(*), dimension(..), target :: data_arg
          integer(4), value :: async_arg
        end subroutine
        subroutine acctune_p_create(data_arg, bytes, async_arg)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_copyout
        subroutine acctune_f_copyout(data_arg, bytes)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
        end subroutine
      end interface
      interface acc_copyout_async
        subroutine acctune_w_copyout(data_arg, async_arg)
          type(*), dimension(..), target :: data_arg
          integer(4), value :: async_arg
        end subroutine
        subroutine acctune_p_copyout(data_arg, bytes, async_arg)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_copyout_finalize
        subroutine acctune_f_copyout_finalize(data_arg, bytes)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
        end subroutine
      end interface
      interface acc_copyout_finalize_async
        subroutine acctune_w_copyout_finalize(data_arg, async_arg)
          type(*), dimension(..), target :: data_arg
          integer(4), value :: async_arg
        end subroutine
        subroutine acctune_p_copyout_finalize                           &
     &    (data_arg, bytes, async_arg)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_delete
        subroutine acctune_f_delete(data_arg, bytes)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
        end subroutine
      end interface
      interface acc_delete_async
        subroutine acctune_w_delete(data_arg, async_arg)
          type(*), dimension(..), target :: data_arg
          integer(4), value :: async_arg
        end subroutine
        subroutine acctune_p_delete(data_arg, bytes, async_arg)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_delete_finalize
        subroutine acctune_f_delete_finalize(data_arg, bytes)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
        end subroutine
      end interface
      interface acc_delete_finalize_async
        subroutine acctune_w_delete_finalize(data_arg, async_arg)
          type(*), dimension(..), target :: data_arg
          integer(4), value :: async_arg
        end subroutine
        subroutine acctune_p_delete_finalize(data_arg, bytes, async_arg)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_update_device
        subroutine acctune_f_update_device(data_arg, bytes)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
        end subroutine
      end interface
      interface acc_update_device_async
        subroutine acctune_w_update_device(data_arg, async_arg)
          type(*), dimension(..), target :: data_arg
          integer(4), value :: async_arg
        end subroutine
        subroutine acctune_p_update_device(data_arg, bytes, async_arg)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_update_self
        subroutine acctune_f_update_self(data_arg, bytes)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
        end subroutine
      end interface
      interface acc_update_self_async
        subroutine acctune_w_update_self(data_arg, async_arg)
          type(*), dimension(..), target :: data_arg
          integer(4), value :: async_arg
        end subroutine
        subroutine acctune_p_update_self(data_arg, bytes, async_arg)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_pcopyin
        procedure acctune_f_copyin
      end interface
      interface acc_present_or_copyin
        procedure acctune_f_copyin
      end interface
      interface acc_pcreate
        procedure acctune_f_create
      end interface
      interface acc_present_or_create
        procedure acctune_f_create
      end interface
      interface acc_is_present
        function acctune_f_is_present(data_arg, bytes)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
          logical :: acctune_f_is_present
        end function
      end interface
      interface acc_map_data
        subroutine acctune_f_map_data(data_arg, data_dev, bytes)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_arg
          type(c_ptr), value :: data_dev
          type(*), dimension(..) :: bytes
        end subroutine
      end interface
      interface acc_unmap_data
        subroutine acctune_f_unmap_data(data_arg)
          type(*), dimension(..), target :: data_arg
        end subroutine
      end interface
      interface acc_deviceptr
        function acctune_f_deviceptr(data_arg)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_arg
          type(c_ptr) :: acctune_f_deviceptr
        end function
      end interface

! acctune fc turns each call of these into a directive, since no
! interface can be given the place of a pointer of any type and rank.
      interface
        subroutine acctune_f_attach(ptr_addr, async_arg)
          type(*), dimension(..), target :: ptr_addr
          integer(4), intent(in), optional :: async_arg
        end subroutine
      end interface
      interface acc_attach
        procedure acctune_f_attach
      end interface
      interface acc_attach_async
        procedure acctune_f_attach
      end interface
      interface acc_detach
        procedure acctune_f_attach
      end interface
      interface acc_detach_async
        procedure acctune_f_attach
      end interface
      interface acc_detach_finalize
        procedure acctune_f_attach
      end interface
      interface acc_detach_finalize_async
        procedure acctune_f_attach
      end interface

! Device memory.
      interface acc_malloc
        function acctune_f_malloc(bytes)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..) :: bytes
          type(c_ptr) :: acctune_f_malloc
        end function
      end interface
      interface
        subroutine acc_free(data_dev) bind(c)
          use, intrinsic :: iso_c_binding
          type(c_ptr), value :: data_dev
        end subroutine
        function acc_hostptr(data_dev) bind(c)
          use, intrinsic :: iso_c_binding
          type(c_ptr), value :: data_dev
          type(c_ptr) :: acc_hostptr
        end function
      end interface
      interface acc_memcpy_to_device
        subroutine acctune_f_memcpy_to_device                           &
     &    (data_dev_dest, data_host_src, bytes)
          use, intrinsic :: iso_c_binding
          type(c_ptr), value :: data_dev_dest
          type(*), dimension(..), target :: data_host_src
          type(*), dimension(..) :: bytes
        end subroutine
      end interface
      interface acc_memcpy_to_device_async
        subroutine acctune_f_memcpy_to_device_async                     &
     &    (data_dev_dest, data_host_src, bytes, async_arg)
          use, intrinsic :: iso_c_binding
          type(c_ptr), value :: data_dev_dest
          type(*), dimension(..), target :: data_host_src
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_memcpy_from_device
        subroutine acctune_f_memcpy_from_device                         &
     &    (data_host_dest, data_dev_src, bytes)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_host_dest
          type(c_ptr), value :: data_dev_src
          type(*), dimension(..) :: bytes
        end subroutine
      end interface
      interface acc_memcpy_from_device_async
        subroutine acctune_f_memcpy_from_device_async                   &
     &    (data_host_dest, data_dev_src, bytes, async_arg)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_host_dest
          type(c_ptr), value :: data_dev_src
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_memcpy_device
        subroutine acctune_f_memcpy_device                              &
     &    (data_dev_dest, data_dev_src, bytes)
          use, intrinsic :: iso_c_binding
          type(c_ptr), value :: data_dev_dest, data_dev_src
          type(*), dimension(..) :: bytes
        end subroutine
      end interface
      interface acc_memcpy_device_async
        subroutine acctune_f_memcpy_device_async                        &
     &    (data_dev_dest, data_dev_src, bytes, async_arg)
          use, intrinsic :: iso_c_binding
          type(c_ptr), value :: data_dev_dest, data_dev_src
          type(*), dimension(..) :: bytes
          integer(4), value :: async_arg
        end subroutine
      end interface
      interface acc_memcpy_d2d
        subroutine acctune_f_memcpy_d2d(data_arg_dest,                  &
     &    data_arg_src, bytes, dev_num_dest,                            &
     &    dev_num_src)
          type(*), dimension(..), target :: data_arg_dest
          type(*), dimension(..), target :: data_arg_src
          type(*), dimension(..) :: bytes
          integer(4), value :: dev_num_dest, dev_num_src
        end subroutine
      end interface
      interface acc_memcpy_d2d_async
        subroutine acctune_f_memcpy_d2d_async(data_arg_dest,            &
     &    data_arg_src, bytes, dev_num_dest,                            &
     &    dev_num_src, async_arg_src)
          type(*), dimension(..), target :: data_arg_dest
          type(*), dimension(..), target :: data_arg_src
          type(*), dimension(..) :: bytes
          integer(4), value :: dev_num_dest, dev_num_src
          integer(4), value :: async_arg_src
        end subroutine
      end interface

! The CUDA objects behind the current device, as integers.
      interface
        function acc_get_current_cuda_device() bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_intptr_t) :: acc_get_current_cuda_device
        end function
        function acc_get_current_cuda_context() bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_intptr_t) :: acc_get_current_cuda_context
        end function
        function acc_get_cuda_stream(async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: async_arg
          integer(c_intptr_t) :: acc_get_cuda_stream
        end function
        subroutine acc_set_cuda_stream(async_arg, stream) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: async_arg
          integer(c_intptr_t), value :: stream
        end subroutine
      end interface
