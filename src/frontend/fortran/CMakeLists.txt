# Flang's own CMake package does not load on Debian, so its archives are named one by one.
set(flang_archives Semantics Evaluate Parser Support Decimal)
list(TRANSFORM flang_archives REPLACE ".+" "${llvm_root}/lib/libFortran\\0.a")
if(NOT EXISTS ${llvm_root}/lib/libFortranSemantics.a)
  message(FATAL_ERROR "The Fortran front end needs libflang-22-dev and flang-22. Install them with "
                      "scripts/install-packages, or configure with -DACCTUNE_FORTRAN=OFF.")
endif()

# Only these few files pay for Flang's headers. The time at run time goes to Flang, which is built already.
file(GLOB flang_sources CONFIGURE_DEPENDS flang/*.cpp)
add_library(acctune_flang STATIC ${flang_sources})
target_include_directories(acctune_flang PRIVATE ${PROJECT_BINARY_DIR}/components/frontend)
target_include_directories(acctune_flang SYSTEM PRIVATE ${llvm_root}/include)
target_compile_definitions(acctune_flang PRIVATE NDEBUG FLANG_LITTLE_ENDIAN=1)
set_target_properties(acctune_flang PROPERTIES CXX_STANDARD 17)  # Flang's headers do not compile as C++20.
target_compile_options(acctune_flang PRIVATE -O0 -Wno-c++20-extensions)
target_link_libraries(acctune_flang PRIVATE ${flang_archives} ${llvm_archives} z zstd -l:libquadmath.a)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/fortran/(flang/[^/]*|main\\.cpp)$")
add_library(acctune_fortran STATIC ${sources})
target_link_libraries(acctune_fortran PUBLIC acctune_frontend_common PRIVATE acctune_flang fmt::fmt)
target_include_directories(acctune_fortran PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_precompile_headers(acctune_fortran PRIVATE ${acctune_common_headers})
target_compile_options(acctune_fortran PRIVATE -O0)

# Flang looks for its intrinsic modules under the ending that we give all its module files.
foreach(module __fortran_builtins __fortran_ieee_exceptions __fortran_type_info ieee_arithmetic ieee_exceptions
               ieee_features iso_c_binding iso_fortran_env iso_fortran_env_impl omp_lib omp_lib_kinds)
  configure_file(${llvm_root}/include/flang/${module}.mod ${PROJECT_BINARY_DIR}/lib/acctune/flang/${module}.acctune.mod
                 COPYONLY)
endforeach()
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/acctune/flang DESTINATION lib/acctune)


add_executable(acctune_fortran_program main.cpp)
set_target_properties(acctune_fortran_program PROPERTIES OUTPUT_NAME acctune-fortran
                      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/acctune INSTALL_RPATH "$ORIGIN")
target_link_libraries(acctune_fortran_program PRIVATE acctune_fortran fmt::fmt)
target_link_options(acctune_fortran_program PRIVATE -Wl,--disable-new-dtags)
install(TARGETS acctune_fortran_program RUNTIME DESTINATION lib/acctune)

# Flang's files for the openacc modules. gfortran's depend on its release, so acctune fc makes those each time.
set(openacc_module ${PROJECT_SOURCE_DIR}/include/openacc.f90)
set_target_properties(acctune_fortran_program PROPERTIES LINK_DEPENDS
                      "${openacc_module};${PROJECT_SOURCE_DIR}/include/openacc_lib.h")
add_custom_command(TARGET acctune_fortran_program POST_BUILD
                   COMMAND acctune_fortran_program source=${openacc_module} text=${openacc_module} reply=openacc.reply
                           module-output=${PROJECT_BINARY_DIR}/lib/acctune/flang
                           intrinsic-folder=${PROJECT_BINARY_DIR}/lib/acctune/flang VERBATIM)
