acctune_component(runtime USES codegen database ir support
                  LIBRARIES nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(acctune_runtime PUBLIC ${PROJECT_SOURCE_DIR}/include)

find_path(NVTX_INCLUDE_DIR nvtx3/nvToolsExt.h HINTS ENV CUDA_HOME PATHS /usr/local/cuda PATH_SUFFIXES include)
if(NVTX_INCLUDE_DIR)
  set_source_files_properties(diagnostics/nvtx.cpp PROPERTIES COMPILE_DEFINITIONS ACCTUNE_HAS_NVTX
                                                              COMPILE_OPTIONS -idirafter${NVTX_INCLUDE_DIR})
else()
  message(STATUS "No CUDA toolkit headers: regions will have no NVTX ranges")
endif()

# What users' programs link. It exports only the C API, so that nothing of ours can clash with theirs.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
add_library(acctune_library SHARED ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(acctune_library PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,acctune_runtime>)
target_link_options(acctune_library PRIVATE -Wl,--version-script=${exports} -Wl,-z,nodelete -Wl,-z,defs)
set_target_properties(acctune_library PROPERTIES OUTPUT_NAME acctune LINK_DEPENDS ${exports})
