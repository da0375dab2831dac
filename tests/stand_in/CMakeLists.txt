find_package(Boost REQUIRED COMPONENTS context)

# A program uses the stand-in if this folder is on its LD_LIBRARY_PATH.
set(folder ${PROJECT_BINARY_DIR}/tests/stand_in/lib)
set(ACCTUNE_STAND_IN_FOLDER ${folder} CACHE INTERNAL "")

add_library(stand_in_cuda SHARED graphs.cpp grid.cpp machine.cpp memory.cpp modules.cpp nvml.cpp streams.cpp)
target_link_libraries(stand_in_cuda PRIVATE Boost::context)
target_link_options(stand_in_cuda PRIVATE -Wl,-Bsymbolic -Wl,-z,nodelete)
if(ACCTUNE_SANITIZE STREQUAL thread)
  # A fibre's first calls never return, so they would overflow ThreadSanitizer's own record of the stack.
  target_compile_options(stand_in_cuda PRIVATE -fno-sanitize-thread-func-entry-exit)
endif()
set_target_properties(stand_in_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1)
file(MAKE_DIRECTORY ${folder})
file(CREATE_LINK libcuda.so.1 ${folder}/libnvidia-ml.so.1 SYMBOLIC)

add_library(stand_in_nvrtc SHARED nvrtc.cpp)
target_compile_definitions(stand_in_nvrtc PRIVATE STAND_IN_DRIVER="$<TARGET_FILE:stand_in_cuda>"
                                                  STAND_IN_BUILTINS="${CMAKE_CURRENT_SOURCE_DIR}/cuda_builtins.inc")
# The kernel cache notices a new NVRTC by its file's date.
set_target_properties(stand_in_nvrtc PROPERTIES OUTPUT_NAME nvrtc
                                                LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/cuda_builtins.inc)

foreach(library stand_in_cuda stand_in_nvrtc)
  target_include_directories(${library} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(${library} PRIVATE acctune_support)
  target_link_options(${library} PRIVATE -Wl,--exclude-libs,ALL)
  set_target_properties(${library} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
endforeach()

# A test program that links this uses the stand-in, and no real GPU, whatever its environment says.
add_library(stand_in INTERFACE)
target_sources(stand_in INTERFACE $<TARGET_OBJECTS:stand_in_selection>)
target_compile_definitions(stand_in INTERFACE STAND_IN_FOLDER="${folder}")

add_library(stand_in_selection OBJECT selection.cpp)
target_compile_definitions(stand_in_selection PRIVATE STAND_IN_FOLDER="${folder}")
add_dependencies(stand_in stand_in_cuda stand_in_nvrtc stand_in_selection)

add_subdirectory(checks)
