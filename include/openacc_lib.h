! The OpenACC 3.3 runtime library, for either source form.
! A count of bytes may be an integer of any kind.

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
      abstract interface
        subroutine acctune_type(dev_type) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_type
        end subroutine
        subroutine acctune_device(dev_num, dev_type) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_num, dev_type
        end subroutine
        function acctune_count(dev_type) result(n) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_type
          integer(c_int) :: n
        end function
        function acctune_setting() result(n) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int) :: n
        end function
      end interface
      procedure(acctune_type), bind(c) :: acc_init, acc_shutdown
      procedure(acctune_type), bind(c) :: acc_set_device_type
      procedure(acctune_device), bind(c) :: acc_init_device
      procedure(acctune_device), bind(c) :: acc_shutdown_device
      procedure(acctune_device), bind(c) :: acc_set_device_num
      procedure(acctune_count), bind(c) :: acc_get_num_devices
      procedure(acctune_count), bind(c) :: acc_get_device_num
      procedure(acctune_setting), bind(c) :: acc_get_device_type
      interface
        pure function acc_on_device(dev_type) result(is) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_type
          logical(4) :: is
        end function
        function acc_get_property(dev_num, dev_type, property) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_num, dev_type, property
          integer(c_size_t) :: acc_get_property
        end function
      end interface
      interface acc_get_property_string
        subroutine acctune_f_get_property_string                        &
     &    (dev_num, dev_type, property, string) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_num, dev_type, property
          character(*, c_char), intent(out) :: string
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
      abstract interface
        subroutine acctune_awaited(wait_arg) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: wait_arg
        end subroutine
        subroutine acctune_queue(async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: async_arg
        end subroutine
        subroutine acctune_all() bind(c)
        end subroutine
      end interface
      procedure(acctune_awaited), bind(c) :: acc_wait, acc_async_wait
      procedure(acctune_queue), bind(c) :: acc_wait_all_async
      procedure(acctune_queue), bind(c) :: acc_set_default_async
      procedure(acctune_all), bind(c) :: acc_wait_all
      procedure(acctune_all), bind(c) :: acc_async_wait_all
      procedure(acctune_setting), bind(c) :: acc_get_default_async
      interface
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
        function acc_async_test(wait_arg) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: wait_arg
          logical(4) :: acc_async_test
        end function
        function acc_async_test_device(wait_arg, dev_num) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: wait_arg, dev_num
          logical(4) :: acc_async_test_device
        end function
        function acc_async_test_all() bind(c)
          use, intrinsic :: iso_c_binding
          logical(4) :: acc_async_test_all
        end function
        function acc_async_test_all_device(dev_num) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: dev_num
          logical(4) :: acc_async_test_all_device
        end function
      end interface
      interface acc_wait_any
        function acctune_f_wait_any(count, wait_arg) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: count
          integer(c_int), intent(in) :: wait_arg(*)
          integer(c_int) :: acctune_f_wait_any
        end function
      end interface
      interface acc_wait_any_device
        function acctune_f_wait_any_device                              &
     &    (count, wait_arg, dev_num) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int), value :: count, dev_num
          integer(c_int), intent(in) :: wait_arg(*)
          integer(c_int) :: acctune_f_wait_any_device
        end function
      end interface

! Present data: a variable, or its first element and a count of bytes.
! On a queue, _w_ routines take the whole and _p_ routines a part.
      abstract interface
        subroutine acctune_data(data_arg, bytes) bind(c)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
        end subroutine
        subroutine acctune_whole(data_arg, async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_arg
          integer(c_int), value :: async_arg
        end subroutine
        subroutine acctune_part(data_arg, bytes, async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..) :: bytes
          integer(c_int), value :: async_arg
        end subroutine
      end interface
      procedure(acctune_data), bind(c) :: acctune_f_copyin
      procedure(acctune_data), bind(c) :: acctune_f_create
      procedure(acctune_data), bind(c) :: acctune_f_copyout
      procedure(acctune_data), bind(c) :: acctune_f_copyout_finalize
      procedure(acctune_data), bind(c) :: acctune_f_delete
      procedure(acctune_data), bind(c) :: acctune_f_delete_finalize
      procedure(acctune_data), bind(c) :: acctune_f_update_device
      procedure(acctune_data), bind(c) :: acctune_f_update_self
      procedure(acctune_whole), bind(c) :: acctune_w_copyin
      procedure(acctune_whole), bind(c) :: acctune_w_create
      procedure(acctune_whole), bind(c) :: acctune_w_copyout
      procedure(acctune_whole), bind(c) :: acctune_w_copyout_finalize
      procedure(acctune_whole), bind(c) :: acctune_w_delete
      procedure(acctune_whole), bind(c) :: acctune_w_delete_finalize
      procedure(acctune_whole), bind(c) :: acctune_w_update_device
      procedure(acctune_whole), bind(c) :: acctune_w_update_self
      procedure(acctune_part), bind(c) :: acctune_p_copyin
      procedure(acctune_part), bind(c) :: acctune_p_create
      procedure(acctune_part), bind(c) :: acctune_p_copyout
      procedure(acctune_part), bind(c) :: acctune_p_copyout_finalize
      procedure(acctune_part), bind(c) :: acctune_p_delete
      procedure(acctune_part), bind(c) :: acctune_p_delete_finalize
      procedure(acctune_part), bind(c) :: acctune_p_update_device
      procedure(acctune_part), bind(c) :: acctune_p_update_self
      interface acc_copyin
        procedure acctune_f_copyin
      end interface
      interface acc_copyin_async
        procedure acctune_w_copyin, acctune_p_copyin
      end interface
      interface acc_create
        procedure acctune_f_create
      end interface
      interface acc_create_async
        procedure acctune_w_create, acctune_p_create
      end interface
      interface acc_copyout
        procedure acctune_f_copyout
      end interface
      interface acc_copyout_async
        procedure acctune_w_copyout, acctune_p_copyout
      end interface
      interface acc_copyout_finalize
        procedure acctune_f_copyout_finalize
      end interface
      interface acc_copyout_finalize_async
        procedure acctune_w_copyout_finalize
        procedure acctune_p_copyout_finalize
      end interface
      interface acc_delete
        procedure acctune_f_delete
      end interface
      interface acc_delete_async
        procedure acctune_w_delete, acctune_p_delete
      end interface
      interface acc_delete_finalize
        procedure acctune_f_delete_finalize
      end interface
      interface acc_delete_finalize_async
        procedure acctune_w_delete_finalize
        procedure acctune_p_delete_finalize
      end interface
      interface acc_update_device
        procedure acctune_f_update_device
      end interface
      interface acc_update_device_async
        procedure acctune_w_update_device, acctune_p_update_device
      end interface
      interface acc_update_self
        procedure acctune_f_update_self
      end interface
      interface acc_update_self_async
        procedure acctune_w_update_self, acctune_p_update_self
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
        function acctune_f_is_present(data_arg, bytes) bind(c)
          type(*), dimension(..), target :: data_arg
          type(*), dimension(..), optional :: bytes
          logical(4) :: acctune_f_is_present
        end function
      end interface
      interface acc_map_data
        subroutine acctune_f_map_data(data_arg, data_dev, bytes) bind(c)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_arg
          type(c_ptr), value :: data_dev
          type(*), dimension(..) :: bytes
        end subroutine
      end interface
      interface acc_unmap_data
        subroutine acctune_f_unmap_data(data_arg) bind(c)
          type(*), dimension(..), target :: data_arg
        end subroutine
      end interface
      interface acc_deviceptr
        function acctune_f_deviceptr(data_arg) bind(c)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_arg
          type(c_ptr) :: acctune_f_deviceptr
        end function
      end interface

! acctune fc turns each call of these into a directive, since no
! interface can be given the place of a pointer of any type and rank.
      abstract interface
        subroutine acctune_pointer(ptr_addr, async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: ptr_addr
          integer(c_int), intent(in), optional :: async_arg
        end subroutine
      end interface
      procedure(acctune_pointer), bind(c) :: acctune_f_attach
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
        function acctune_f_malloc(bytes) bind(c)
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
     &    (data_dev_dest, data_host_src, bytes) bind(c)
          use, intrinsic :: iso_c_binding
          type(c_ptr), value :: data_dev_dest
          type(*), dimension(..), target :: data_host_src
          type(*), dimension(..) :: bytes
        end subroutine
      end interface
      interface acc_memcpy_to_device_async
        subroutine acctune_f_memcpy_to_device_async                     &
     &    (data_dev_dest, data_host_src, bytes, async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          type(c_ptr), value :: data_dev_dest
          type(*), dimension(..), target :: data_host_src
          type(*), dimension(..) :: bytes
          integer(c_int), value :: async_arg
        end subroutine
      end interface
      interface acc_memcpy_from_device
        subroutine acctune_f_memcpy_from_device                         &
     &    (data_host_dest, data_dev_src, bytes) bind(c)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_host_dest
          type(c_ptr), value :: data_dev_src
          type(*), dimension(..) :: bytes
        end subroutine
      end interface
      interface acc_memcpy_from_device_async
        subroutine acctune_f_memcpy_from_device_async                   &
     &    (data_host_dest, data_dev_src, bytes, async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_host_dest
          type(c_ptr), value :: data_dev_src
          type(*), dimension(..) :: bytes
          integer(c_int), value :: async_arg
        end subroutine
      end interface
      interface acc_memcpy_device
        subroutine acctune_f_memcpy_device                              &
     &    (data_dev_dest, data_dev_src, bytes) bind(c)
          use, intrinsic :: iso_c_binding
          type(c_ptr), value :: data_dev_dest, data_dev_src
          type(*), dimension(..) :: bytes
        end subroutine
      end interface
      interface acc_memcpy_device_async
        subroutine acctune_f_memcpy_device_async                        &
     &    (data_dev_dest, data_dev_src, bytes, async_arg) bind(c)
          use, intrinsic :: iso_c_binding
          type(c_ptr), value :: data_dev_dest, data_dev_src
          type(*), dimension(..) :: bytes
          integer(c_int), value :: async_arg
        end subroutine
      end interface
      interface acc_memcpy_d2d
        subroutine acctune_f_memcpy_d2d(data_arg_dest,                  &
     &    data_arg_src, bytes, dev_num_dest,                            &
     &    dev_num_src) bind(c)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_arg_dest
          type(*), dimension(..), target :: data_arg_src
          type(*), dimension(..) :: bytes
          integer(c_int), value :: dev_num_dest, dev_num_src
        end subroutine
      end interface
      interface acc_memcpy_d2d_async
        subroutine acctune_f_memcpy_d2d_async(data_arg_dest,            &
     &    data_arg_src, bytes, dev_num_dest,                            &
     &    dev_num_src, async_arg_src) bind(c)
          use, intrinsic :: iso_c_binding
          type(*), dimension(..), target :: data_arg_dest
          type(*), dimension(..), target :: data_arg_src
          type(*), dimension(..) :: bytes
          integer(c_int), value :: dev_num_dest, dev_num_src
          integer(c_int), value :: async_arg_src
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
