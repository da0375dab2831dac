# find_package(acctune) gives:
#   acctune::runtime           openacc.h and the runtime library
#   acctune_offload(TARGET)    compiles the target's C and C++ sources with acctune, in front of the project's compilers
#   acctune_EXECUTABLE         the acctune command
get_filename_component(_acctune_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
set(acctune_EXECUTABLE "${_acctune_prefix}/bin/acctune")

if(NOT TARGET acctune::runtime)
  add_library(acctune::runtime SHARED IMPORTED)
  set_target_properties(acctune::runtime PROPERTIES IMPORTED_LOCATION "${_acctune_prefix}/lib/libacctune.so"
                        INTERFACE_INCLUDE_DIRECTORIES "${_acctune_prefix}/include")
endif()
unset(_acctune_prefix)

function(acctune_offload target)
  set_target_properties(${target} PROPERTIES C_COMPILER_LAUNCHER "${acctune_EXECUTABLE};cc;--host-compiler"
                        CXX_COMPILER_LAUNCHER "${acctune_EXECUTABLE};c++;--host-compiler")
  # As properties, because a target may use only one of the two signatures of target_link_libraries.
  # It goes first, because OpenMP's libgomp has the OpenACC routines too.
  get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
  set_property(TARGET ${target} PROPERTY LINK_LIBRARIES acctune::runtime ${libraries})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES $<LINK_ONLY:acctune::runtime>)
endfunction()
