# find_package(acctune) gives:
#   acctune::runtime           openacc.h and the runtime library
#   acctune_offload(TARGET)    compiles the target's C, C++ and Fortran with acctune, in front of its own compilers
#   acctune_EXECUTABLE         the acctune command
get_filename_component(_acctune_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(acctune_EXECUTABLE "${_acctune_prefix}/bin/acctune")

if(NOT TARGET acctune::runtime)
  add_library(acctune::runtime SHARED IMPORTED)
  set_target_properties(acctune::runtime PROPERTIES IMPORTED_LOCATION "${_acctune_prefix}/lib/libacctune.so"
                        INTERFACE_INCLUDE_DIRECTORIES "${_acctune_prefix}/include")
endif()
unset(_acctune_prefix)

function(_acctune_refuse_fortran target compiler)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  string(TOLOWER "${sources}" sources)
  if(sources MATCHES "\\.(f|for|ftn|fpp|f77|f90|f95|f03|f08)(;|>|$)")
    message(FATAL_ERROR "acctune_offload(${target}): acctune compiles Fortran in front of gfortran, and this project "
                        "uses ${compiler}. Configure a new build folder with FC=gfortran or FC=acctune-fc.")
  endif()
endfunction()

function(acctune_offload target)
  set_target_properties(${target} PROPERTIES C_COMPILER_LAUNCHER "${acctune_EXECUTABLE};cc;--host-compiler"
                        CXX_COMPILER_LAUNCHER "${acctune_EXECUTABLE};c++;--host-compiler")
  if(NOT CMAKE_Fortran_COMPILER_ID OR CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    set_target_properties(${target} PROPERTIES Fortran_COMPILER_LAUNCHER "${acctune_EXECUTABLE};fc;--host-compiler")
    # Ninja preprocesses Fortran in a step of its own, with no launcher.
    target_compile_definitions(${target} PRIVATE $<$<COMPILE_LANGUAGE:Fortran>:_OPENACC=202211>)
  else()
    # Sources may be added after this call.
    cmake_language(EVAL CODE "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]]
                              CALL _acctune_refuse_fortran [[${target}]] [[${CMAKE_Fortran_COMPILER}]])")
  endif()
  # As properties, because a target may use only one of the two signatures of target_link_libraries.
  # It goes first, because OpenMP's libgomp has the OpenACC routines too.
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  set_property(TARGET ${target} PROPERTY LINK_LIBRARIES acctune::runtime ${libraries})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:acctune::runtime>)
endfunction()
