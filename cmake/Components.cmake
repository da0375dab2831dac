# Parsing the standard library is half the cost of most files, both for the compiler and for clang-tidy.
set(acctune_common_headers
    <algorithm> <array> <atomic> <chrono> <cmath> <condition_variable> <deque> <filesystem> <functional> <map> <memory>
    <mutex> <numeric> <optional> <random> <ranges> <set> <span> <string> <thread> <unordered_map> <variant> <vector>
    <fmt/format.h> <fmt/ranges.h>)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")

add_library(acctune_precompiled STATIC ${PROJECT_BINARY_DIR}/empty.cpp)
target_link_libraries(acctune_precompiled PRIVATE fmt::fmt)
target_precompile_headers(acctune_precompiled PRIVATE ${acctune_common_headers})

function(acctune_add_folders)
  foreach(list_file IN LISTS ARGN)
    cmake_path(GET list_file PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# A precompiled header serves only targets with its own flags, and a target has only one.
function(acctune_share_precompiled_headers target donor)
  get_target_property(own_headers ${target} PRECOMPILE_HEADERS)
  get_target_property(options ${target} COMPILE_OPTIONS)
  get_target_property(donor_options ${donor} COMPILE_OPTIONS)
  if(NOT own_headers AND options STREQUAL donor_options)
    target_precompile_headers(${target} REUSE_FROM ${donor})
  endif()
endfunction()

# Makes the library acctune_NAME from the sources in and below the current folder, except main.cpp.
# A component's include path holds only its own folder and those it USES, so any other #include fails to compile.
function(acctune_component name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(acctune_${name} STATIC ${sources})
  cmake_language(EVAL CODE
                 "cmake_language(DEFER CALL acctune_share_precompiled_headers acctune_${name} acctune_precompiled)")

  set(view ${PROJECT_BINARY_DIR}/components/${name})
  file(MAKE_DIRECTORY ${view})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${view}/${name} SYMBOLIC)
  target_include_directories(acctune_${name} PUBLIC ${view})

  list(TRANSFORM arg_USES PREPEND acctune_)
  target_link_libraries(acctune_${name} PUBLIC ${arg_USES} PRIVATE fmt::fmt ${arg_LIBRARIES})
endfunction()
